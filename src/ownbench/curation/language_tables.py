"""The words, scripts and language codes by which a request's language is told."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


ENGLISH = _set("""
    the and you your yours my it its this that these those what why how when where which who whose
    can cannot could would should does did didn't doesn't don't can't won't isn't wasn't haven't
    hasn't couldn't i'm i've i'd i'll it's that's what's there's you're let's dont cant didnt whats
    have has been being are were not with without from about there their they them she him his our
    if but because or any some much many more than then just still yet now please thanks thank
    hello yes sorry need want know tell get got make give show help using out up into after before
    today tomorrow yesterday very too again here new work working wrong something anything
""")
# English, but also common in other languages: these support a verdict and never make one.
ENGLISH_TOO = _set("i a an to of in on is am was will do me we he for at by so no as be had all")
FUNCTION_WORDS = {
    "English": ENGLISH,
    "French": _set("""
        je j'ai tu il elle nous vous ils le les des du une et est sont suis c'est n'est n'ai pas
        pour avec dans sur mais qui quoi pourquoi comment quand où mon mes votre vos notre ce cette
        ces au aux très tres bien tout tous toute aussi merci bonjour bonsoir salut peux veux fait
        faire être avoir rien toujours jamais encore déjà deja même meme parce vraiment beaucoup
        ça moi toi bon bonne alors donc après apres chez sans s'il cest
    """),
    "Spanish": _set("""
        el una usted qué cómo cuál cuándo dónde cuánto pero muy puedo quiero necesito
        tengo estoy hay hola gracias ayuda por para del con mis está esta sin porque hacer
    """),
    "Portuguese": _set("""
        não nao você voce meu minha uma estou tenho quero preciso obrigado obrigada olá muito
        isso foi são fazer também quando onde
    """),
    "Italian": _set("""
        che non sono della perché perche mio voglio vorrei grazie ciao questo questa gli anche
        è più cosa dove
    """),
    "German": _set("""
        ich nicht und ist der das ein eine mein meine meinen wie warum kann habe bitte danke für
        mit auf wir sie ihr wird wurde auch noch aber zu
    """),
    "Dutch": _set("ik niet het een mijn hoe waarom heb voor zijn naar maar graag bedankt"),
    "Turkish": _set("bir için nasıl neden değil merhaba lütfen istiyorum benim çok ama yok"),
    "Indonesian": _set("saya tidak yang bisa untuk dengan bagaimana kenapa sudah belum ini itu"),
    "Hindi": _set("hai hain nahi nahin mera meri mujhe kya kyun kaise raha rahi aap chahiye"),
}
# Gulf, Levantine, Egyptian and Maghrebi spellings, less those that are English too (ya, dial).
# Words with digits are found by their shape.
_ARABIZI = _set("""
    ana enta enti inta inti nta nti ntouma entou ehna howa houwa huwa homa houma
    wala wela walla wallah walah wlh allah alah inshallah inchallah inchalah nchallah nchalah
    inshalla nshallah hamdoulah hamdoullah alhamdulillah hamdella mashallah rabi rabbi yarab
    salam slm marhaba ahlan shukran chokran choukran shokran mabrouk yalla yallah habibi khoya
    khouya akhi shu chou shou eish esh wesh wech wach wash chno chnou chnowa shlon kif keef kifak
    kifach kifech kifash ezay ezzay izzay leh leish lesh leesh wein fein feen emta imta
    mesh mish mush mouch moch machi mashi mafi mafish mafeesh makach makanch makayn walou walo
    bidi biddi baddi badde bade abgha abi abghi ayez ayza bghit bghina nheb lazem lazm momken mumkin
    fi fih fiha fel fil lel mn eli elli illi ili lli hada hadi hadha hayda hayde haida hadak hadou
    keda kda heik hek hakda hakka bas bezaf bzaf bzzaf bezzaf barcha kteer ktir awi shway
    chwiya chwia kol koul kul kolchi kayen kayn rah rahom rani rak raki rana dyal dyali
    diali mta bach bech daba delwa2ti halla lessa lissa kaman kamen khalas tayeb mlih mzyan zein
    tamam flous floos fulus feloos ghir ghi lik likom lina menni lakin laken hata hatta bessah
""")
OWNER = {word: name for name, words in FUNCTION_WORDS.items() for word in words}
OWNER |= dict.fromkeys(_ARABIZI, "Arabizi")
NOT_ENGLISH = frozenset(OWNER) - ENGLISH
# Too widely shared to name a language, but beside Arabizi they are French.
FRENCH_TOO = _set("de la un en que ne se si on ou par plus")

BRANDS = _set("""
    visa mastercard master amex paypal apple google samsung pay iphone ipad android ios windows
    whatsapp facebook instagram twitter youtube gmail amazon uber netflix pin atm iban otp sms
    sim cvv pdf wifi
""")

PERSIAN = _set("است را از نيست براي چرا چگونه چطور شده كنم كنيد نمي ميخواهم دارم")

SCRIPTS = _pairs("""
    Latin: Arabic: Cyrillic: Devanagari: Han:Chinese Hiragana:Japanese Katakana:Japanese
    Hangul:Korean Greek:Greek Hebrew:Hebrew Thai:Thai Lao:Lao Khmer:Khmer Myanmar:Burmese
    Bengali:Bengali Gurmukhi:Punjabi Gujarati:Gujarati Oriya:Odia Tamil:Tamil Telugu:Telugu
    Kannada:Kannada Malayalam:Malayalam Sinhala:Sinhala Armenian:Armenian Georgian:Georgian
    Ethiopic:Amharic Tibetan:Tibetan Thaana:Dhivehi Tifinagh:Tamazight Syriac:Syriac
""")
UNSPACED = _set("Han Hiragana Katakana Thai Lao Khmer Myanmar")

# The model's rarer languages are left out: on short texts they mostly steal from their neighbours.
MODEL_LANGUAGES = {
    "Latin": _pairs("""
        en:English fr:French es:Spanish pt:Portuguese it:Italian de:German nl:Dutch tr:Turkish
        id:Indonesian ms:Malay vi:Vietnamese tl:Tagalog pl:Polish cs:Czech sk:Slovak sl:Slovenian
        hr:Croatian bs:Bosnian ro:Romanian hu:Hungarian sv:Swedish da:Danish no:Norwegian
        fi:Finnish et:Estonian lv:Latvian lt:Lithuanian is:Icelandic ca:Catalan eu:Basque
        sq:Albanian az:Azerbaijani uz:Uzbek sw:Swahili so:Somali ha:Hausa yo:Yoruba zu:Zulu
        af:Afrikaans cy:Welsh ga:Irish ku:Kurdish zxx:unknown
    """),
    "Arabic": _pairs("""
        ar:Arabic ary:Arabic arz:Arabic fa:Persian ur:Urdu ps:Pashto ku:Kurdish sdh:Kurdish
        ug:Uyghur
    """),
    "Cyrillic": _pairs("""
        ru:Russian uk:Ukrainian be:Belarusian bg:Bulgarian sr:Serbian mk:Macedonian kk:Kazakh
        ky:Kyrgyz mn:Mongolian tg:Tajik tt:Tatar
    """),
    "Devanagari": _pairs("hi:Hindi mr:Marathi ne:Nepali"),
}
