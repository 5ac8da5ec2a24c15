"""Votes that were posted in a game's thread."""

from dataclasses import dataclass

from engine.orders import Refusal, Request


@dataclass(frozen=True)
class PostRef:
    """Where a vote was posted."""

    at: int
    post: str = ""  # its number, which a list's posts lack
    link: str = ""
    proven: bool = True  # false if a list has carried the post, but nothing shows who wrote it

    @property
    def place(self) -> str:
        """The post's link if it has one, since two topics may each have a post of one number."""
        return self.link or self.post


@dataclass(frozen=True)
class Uncounted:
    """A post that seems to hold a vote, but in a form that does not count."""

    name: str
    mark: PostRef
    likely: Request | None = None


@dataclass(frozen=True)
class Edit:
    """A player's post whose vote has changed since it was first read, or which has been deleted."""

    name: str
    mark: PostRef
    votes: tuple[Request, ...] = ()  # as it reads now
    deleted: bool = False


@dataclass(frozen=True)
class CountLine:
    """One line of a pasted count."""

    source: str
    votes: tuple[tuple[str, str | None], ...] = ()  # each voter and their target; with none, they are not voting
    refusal: Refusal | None = None
    mark: PostRef | None = None
