"""What mail clients write around a quote or as a signature, by language. All in lower case."""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.replace("\n", ",").split(",") if phrase.strip())


WROTE = _listed("""
    wrote, writes, schrieb, schreibt, a écrit, écrit, écrivait, escribió, escribiu, escreveu, ha scritto, scrisse
    va escriure, ha escrit, a scris, schreef, geschreven, geskryf, skrev, skreiv, skrifaði, kirjoitti, kirjutas
    napisał, napisała, napisał(a), napisał/a, pisze, napsal, napsala, napsal(a), napísal, napísala, napísal(a)
    napisao, napisala, napisao/la, napisal, napisal(a), írta, rašė, rakstīja, yazdı, έγραψε, menulis, đã viết
    написал, написала, написал(а), пишет, писал, писал(а), пише, написав, написав(ла), написа, כתב, כתבה, كتب
    نوشت, लिखा, idatzi du, sumulat, aliandika
""")
# These scripts put no space around a word.
WROTE_UNSPACED = _listed("写道, 寫道, 書きました, のメール, のメッセージ, 작성, เขียนว่า")

# The words that open an attribution, as "On" does in "On Monday, Nora wrote:".
OPENERS = _listed("""
    on, at, am, le, el, em, il, op, den, på, dne, dňa, dnia, w dniu, dana, în, pe, la, pada, vào, στις, в, на
    בתאריך, ב, في, در, เมื่อ, ao, a, no dia, quoting, zitat von, citando, citeren, in a message dated
""")

FIELDS: dict[str, tuple[str, ...]] = {
    "from": _listed("""
        from, von, de, da, van, fra, från, frá, lähettäjä, saatja, od, feladó, de la, kimden, gönderen, nuo, no
        šalje, pošiljatelj, от, от кого, від, від кого, από, מאת, من, از, dari, daripada, từ, จาก, प्रेषक
        发件人, 寄件者, 寄件人, 差出人, 送信者, 보낸 사람, 보낸사람, nadawca, expéditeur, mittente, absender
    """),
    "date": _listed("""
        sent, date, gesendet, datum, envoyé, envoyé le, enviado, enviado el, enviada, enviada em, enviado em, fecha
        data, inviato, verzonden, sendt, skickat, dato, lähetetty, päivämäärä, saadetud, wysłano, wysłane, odesláno
        odoslané, dátum, elküldve, küldve, trimis, gönderildi, gönderilen, tarih, išsiųsta, nosūtīts, poslano
        отправлено, дата, надіслано, изпратено, στάλθηκε, ημερομηνία, נשלח, תאריך, تاريخ الإرسال, التاريخ, dikirim
        terkirim, tanggal, đã gửi, ngày, ส่ง, 发送时间, 日期, 时间, 寄件日期, 傳送時間, 送信日時, 日時, 日付
        보낸 날짜, 날짜
    """),
    "to": _listed("""
        to, an, à, a, para, aan, til, till, vastaanottaja, adressaat, do, komu, címzett, către, kime, kam, prima, za
        кому, до, προς, אל, إلى, kepada, đến, tới, ถึง, 收件人, 收件者, 宛先, 받는 사람, 받는사람, pour
    """),
    "copy": _listed("cc, bcc, reply-to, kopie, kopi, kopia, kopio, dw, копия, 抄送, 副本, 참조"),
    "subject": _listed("""
        subject, betreff, objet, sujet, asunto, assunto, assumpte, oggetto, onderwerp, emne, ämne, efni, aihe, teema
        temat, předmět, predmet, tárgy, subiect, konu, tema, tēma, zadeva, тема, относно, θέμα, נושא, الموضوع
        subjek, perihal, chủ đề, เรื่อง, 主题, 主旨, 件名, 제목
    """),
}

ORIGINAL = _listed("""
    original message, original mail, original email, original, reply message, quoted message, previous message
    ursprüngliche nachricht, originalnachricht, original-nachricht, original nachricht, message d'origine
    message original, mail original, e-mail d'origine, mensaje original, mensagem original, missatge original
    messaggio originale, oorspronkelijk bericht, origineel bericht, oprindelig meddelelse, oprindelig besked
    opprinnelig melding, ursprungligt meddelande, originalmeddelande, alkuperäinen viesti, wiadomość oryginalna
    oryginalna wiadomość, původní zpráva, původní e-mail, pôvodná správa, eredeti üzenet, mesaj original
    orijinal mesaj, özgün ileti, izvorna poruka, исходное сообщение, оригінальне повідомлення, αρχικό μήνυμα
    הודעה מקורית, الرسالة الأصلية, pesan asli, tin nhắn gốc, ข้อความต้นฉบับ, 原始邮件, 原始郵件, 邮件原件
    回复的原邮件, 元のメッセージ, オリジナルメッセージ, 원본 메시지, 원본 메일
""")

FORWARDED = _listed("""
    forwarded message, begin forwarded message, forwarded mail, forwarded email, forwarded by, start of forwarded
    weitergeleitete nachricht, anfang der weitergeleiteten nachricht, message transféré, courriel transféré
    début du message transféré, début du message réexpédié, mensaje reenviado, inicio del mensaje reenviado
    mensagem encaminhada, mensagem reencaminhada, início da mensagem encaminhada, messaggio inoltrato
    inizio messaggio inoltrato, doorgestuurd bericht, begin doorgestuurd bericht, videresendt meddelelse
    videresendt melding, videresendt besked, vidarebefordrat meddelande, välitetty viesti, wiadomość przekazana
    przekazana wiadomość, přeposlaná zpráva, továbbított üzenet, mesaj redirecționat, iletilen ileti
    пересылаемое сообщение, пересланное сообщение, перенаправленное сообщение, начало переадресованного сообщения
    переслане повідомлення, προωθημένο μήνυμα, הודעה שהועברה, 转发的邮件, 转发邮件, 轉寄郵件, 転送メッセージ
    전달된 메시지
""")

# A client's own signature, such as "Sent from my iPhone", begins or ends with one of these and names one of DEVICES.
SENT_FROM = _listed("""
    sent from, sent with, sent via, sent using, sent by, get outlook, get bluemail, download outlook, gesendet
    von meinem, von unterwegs, diese nachricht wurde von, outlook für, envoyé de, envoyé depuis, envoyé à partir
    envoyé avec, obtenir outlook, télécharger outlook, téléchargez outlook, enviado d, enviado com, enviado con
    enviada d, enviat des, obtener outlook, obter o outlook, baixe o outlook, inviato da, inviato con
    ottieni outlook, scarica outlook, verzonden, verstuurd, outlook voor, sendt fra, sendt med, skickat från
    skickat med, hämta outlook, hent outlook, få outlook, lähetetty, hanki outlook, wysłane z, wysłano z
    wiadomość napisana na, odesláno z, odoslané z, trimis de pe, poslano s, отправлено с, отправлено из
    надіслано з, відправлено з, изпратено от, στάλθηκε από, נשלח מ, أُرسلت من, مرسل من, dikirim dari
    được gửi từ, đã gửi từ, ส่งจาก, 发自, 从我的, 從我的, 来自我的, 获取 outlook, 나의, 내 galaxy
""")
SENT_FROM_LAST = _listed("から送信, を入手, gönderildi, küldve, 에서 보냄, 에서 보낸 메일")
DEVICES = _listed("""
    phone, ipad, ipod, android, galaxy, samsung, huawei, xiaomi, pixel, xperia, blackberry, mobil, móvil, celular
    telefon, téléphone, tablet, handy, outlook, mail, windows, ios, proton, tuta, thunderbird, spark, sparrow
    superhuman, aol, yahoo, gmx, web.de, watch, device, почт, телефон, смартфон, 手机, 邮箱, スマートフォン
""")
