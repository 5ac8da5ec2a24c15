"""What is known of the common mail providers, from their documentation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    domains: tuple[str, ...]
    imap: str
    smtp: str
    daily_limit: int | None = None
    per_minute: int | None = None
    other_hosts: tuple[str, ...] = ()  # other names of the same servers

    @property
    def hosts(self) -> tuple[str, ...]:
        return (self.imap.partition("//")[2], self.smtp.partition("//")[2], *self.other_hosts)


def _domains(name: str, endings: str) -> tuple[str, ...]:
    """List each ending, since a pattern would also match live.example, or yahoo.co.jp, which has other servers."""
    return tuple(f"{name}.{ending}" for ending in endings.split())


PROVIDERS = {
    "gmail": Provider(
        ("gmail.com", "googlemail.com"),
        "imaps://imap.gmail.com",
        "smtps://smtp.gmail.com",
        daily_limit=500,
        other_hosts=("imap.googlemail.com", "smtp.googlemail.com"),
    ),
    "microsoft": Provider(
        (
            *_domains("outlook", "com at be cl co.id co.il co.nz co.th com.ar com.au com.br com.gr com.tr com.vn"),
            *_domains("outlook", "cz de dk es fr hu ie in it jp kr lv my ph pt sa sg sk"),
            *_domains("hotmail", "com at be ca ch cl co.il co.in co.jp co.nz co.th co.uk co.za com.ar com.au com.br"),
            *_domains("hotmail", "com.mx com.tr com.tw cz de dk es fi fr gr hu ie it lt lv my nl no ph rs se sg sk"),
            *_domains("live", "com at be ca ch cl cn co.kr co.uk co.za com.ar com.au com.mx com.my com.pt com.sg"),
            *_domains("live", "de dk fi fr hk ie in it jp nl no ru se"),
            "msn.com",
            "passport.com",
            "windowslive.com",
        ),
        "imaps://outlook.office365.com",
        "smtp://smtp.office365.com",
        per_minute=30,
        other_hosts=("imap-mail.outlook.com", "smtp-mail.outlook.com", "outlook.office.com"),
    ),
    "fastmail": Provider(
        _domains("fastmail", "com ca cn co.uk com.au de es fm fr im in jp mx net nl org se to tw uk us"),
        "imaps://imap.fastmail.com",
        "smtps://smtp.fastmail.com",
        other_hosts=("mail.messagingengine.com",),
    ),
    "icloud": Provider(
        ("icloud.com", "me.com", "mac.com"), "imaps://imap.mail.me.com", "smtp://smtp.mail.me.com", daily_limit=1000
    ),
    "yahoo": Provider(
        (
            *_domains(
                "yahoo", "com at be ca cl co.id co.in co.nz co.th co.uk co.za com.ar com.au com.br com.co com.hk"
            ),
            *_domains("yahoo", "com.mx com.my com.ph com.sg com.tr com.tw com.vn cz de dk es fi fr gr hu ie in it"),
            *_domains("yahoo", "nl no pl pt ro se"),
            "myyahoo.com",
            "rocketmail.com",
            "ymail.com",
        ),
        "imaps://imap.mail.yahoo.com",
        "smtps://smtp.mail.yahoo.com",
    ),
}


def provider_of_address(address: str) -> str | None:
    domain = address.rpartition("@")[2].lower()
    if domain.endswith(".onmicrosoft.com"):
        return "microsoft"
    return next((name for name, known in PROVIDERS.items() if domain in known.domains), None)


def provider_of_server(host: str) -> str | None:
    return next((name for name, known in PROVIDERS.items() if host in known.hosts), None)
