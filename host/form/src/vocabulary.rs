//! The words on forms. Letter case, accents and spaces do not count. Names, addresses and contact details are known in
//! all the languages that `docs/forms.md` lists, and the other words mostly in its first eleven.

use std::sync::LazyLock;

use pillion_model::Phrases;

use crate::normal::words;

macro_rules! phrases {
    ($($(#[$doc:meta])* $name:ident = $list:expr;)*) => {
        $($(#[$doc])* pub static $name: LazyLock<Phrases> = LazyLock::new(|| Phrases::of($list, words));)*
    };
}

/// A key of the profile, its `autocomplete` tokens, and the labels that ask for it.
type KeyLabels = (&'static str, &'static str, &'static str);

const DETAILS: &[KeyLabels] = &[
    ("first_name", "given-name", "first name|given name|given names|forename|forenames|fname|first|vorname|prénom|nombre de pila
        primer nombre|primeiro nome|nome próprio|voornaam|imię|förnamn|fornavn
        christian name|etunimi|křestní jméno|krstné meno|keresztnév|utónév|prenume|prenumele|nama depan|eesnimi
        الاسم الأول|名|ชื่อจริง|שם פרטי|собствено име|μικρό όνομα"),
    ("middle_name", "additional-name", "middle name|middle names|zweiter vorname|deuxième prénom|segundo nombre|nome do meio
        secondo nome|drugie imię|mellannamn
        patronymic|отчество|по батькові|презиме|πατρώνυμο"),
    ("last_name", "family-name", "last name|surname|family name|lname|last|nachname|familienname|nom de famille|apellido|apellidos
        sobrenome|apelido|último nome|cognome|achternaam|nazwisko|efternamn|efternavn|etternavn
        primer apellido|apellido paterno|apelidos|familienaam|sukunimi|příjmení|priezvisko|vezetéknév|családnév
        nume de familie|numele de familie|soyad|soyadı|soyadınız|soyisim|prezime|priimek|pavardė|uzvārds|perekonnanimi
        nama belakang|επώνυμο|επίθετο|фамилия|прізвище|اسم العائلة|الاسم الأخير|اللقب|שם משפחה|姓|姓氏|성|นามสกุล|họ"),
    ("name", "name", "name|full name|first and last name|vollständiger name|vor und nachname|nom|nom complet|nom et prénom
        prénom et nom|nombre|nombre completo|nombre y apellidos|nome|nome completo|nome e cognome|naam|volledige naam
        imię i nazwisko|namn|fullständigt namn|navn|fulde navn|fullt navn
        complete name|voor en achternaam|för och efternamn|for og efternavn|for og etternavn|nimi|koko nimi
        etu ja sukunimi|jméno|celé jméno|meno|név|teljes név|nume|numele|nume complet|adı|adınız|isim|ime|nama
        nama lengkap|vardas|vārds|όνομα|ονοματεπώνυμο|имя|фио|ім я|піб|име|имена|اسم|الاسم|الاسم الكامل|الاسم بالكامل
        שם|שם מלא|氏名|名前|お名前|姓名|이름|성명|ชื่อ|tên|họ và tên|họ tên"),
    ("email", "email", "email|email address|mail|email adresse|mailadresse|courriel|adresse email|adresse mail|adresse électronique
        adresse de courriel|correo|correo electrónico|dirección de correo electrónico|dirección de email|endereço de email
        correio eletrónico|indirizzo email|posta elettronica|emailadres|adres email|epost|epostadress|epostadresse
        emailová adresa|mailadress|mejladress|sähköposti|emailu|emaila|emailová|mailová|emailadress|mailadres
        courrier électronique|почта|пошта|sähköpostiosoite|eposta|e pošta|el paštas|e pasts|surel
        ηλεκτρονικό ταχυδρομείο|электронная почта|эл почта|електронна пошта|ел пошта|електронна адреса|имейл|е поща
        електронна поща|البريد الإلكتروني|بريد إلكتروني|الايميل|דוא ל|אימייל|メール|メールアドレス|eメール|邮箱|电子邮箱|电子邮件|電子郵件|이메일
        อีเมล"),
    ("phone", "tel tel-national", "phone|phone number|phone no|telephone|telephone number|tel|mobile|mobile number|cell|cell number
        contact number|telefon|telefonnummer|handy|handynummer|mobil|mobilnummer|rufnummer|numéro de téléphone|portable|teléfono
        número de teléfono|móvil|celular|telefone|número de telefone|telemóvel|numero di telefono|cellulare|telefoon
        telefoonnummer|mobiel|numer telefonu
        cellphone|handphone|mobiltelefon|mobiltelefonnummer|mobilfunknummer|telefonnr|tlf|tlfnr|mobilnr|mobiltelefonszám
        mobilní|mobilný|mobilné|mobilnog|telefónu|telefonní|telefonski|telefonska|telefonul|мобильного|мобільного|телефонен
        الهاتف المحمول|الهاتف الجوال|gsm|gsm nummer|mobiele
        telefonu|komórkowy|telefonico|recapito telefonico|puhelin|puhelinnumero|matkapuhelin|matkapuhelinnumero
        telefonní číslo|telefónne číslo|telefonszám|mobilszám|telefona|mobilni|mobitel|cep telefonu|telefonas|tālrunis
        telepon|nomor hp|no hp|ponsel|τηλέφωνο|τηλεφώνου|τηλ|κινητό|κινητού|κιν|телефон|телефона|телефону|мобильный
        мобільний|мобилен|الهاتف|هاتف|الجوال|جوال|الموبايل|التليفون|טלפון|נייד|電話番号|携帯電話番号|电话|電話|手机|手机号|手机号码|手機號碼|전화번호
        휴대폰|เบอร์โทรศัพท์|điện thoại"),
    ("street", "street-address address-line1", "street|street address|address 1|address line 1|street 1|addr 1
        address line|address one|postal address|straße|straße hausnummer|straße nr|rue|voie|adresse postale|calle|avenida
        rua|logradouro|strassenname|ulicy|ulici|ulicu|străzii|улицы|вулиці|gatunamn|gatenavn|vej|kadunnimi|via
        indirizzo stradale|straat|straatnaam|ulica|gatuadress|gata|gateadresse|vejnavn|gade|katuosoite|lähiosoite|katu|ulice
        utca|közterület
        strada|sokak|cadde|jalan|gatvė|iela|tänav|οδός|улица|вулиця|الشارع|شارع|רחוב|番地|丁目 番地|街道|详细地址|도로명 주소"),
    ("street2", "address-line2", "address 2|address line 2|street 2|street address 2|street address line 2|apartment|apt|suite
        adresszusatz|complément d adresse|complemento
        addr 2|address two|adresse 2|dirección 2|apartment number|apt number"),
    ("house_number", "", "house number|street number|hausnummer|numéro de rue|numero civico|huisnummer|numer domu|husnummer
        house no|house nr|street no|hausnr|husnr|numéro de maison|número exterior|número de calle|číslo popisné
        číslo domu|házszám|kućni broj|номер дома|номер будинку"),
    ("city", "address-level2", "city|town|stadt|ort|wohnort|ville|commune|ciudad|localidad|población|cidade|localidade|città|comune
        plaats|woonplaats|stad|miasto|miejscowość|postort|poststed
        locality|localité|ortschaft|stadsnamn|bynavn|mesta|města|naselje|concelho|πόλης|gemeente|località|municipio
        postitoimipaikka|paikkakunta|kaupunki|město|mesto|obec
        város|település|helység|oraș|orașul|localitate|localitatea|şehir|kota|miestas|pilsēta|linn|πόλη|город
        населенный пункт|місто|населений пункт|град|населено място|المدينة|مدينة|עיר|市区町村|城市|도시|thành phố"),
    ("state", "address-level1", "state|province|region|county|bundesland|kanton|provincia|provincie|województwo|län
        megye|județ|provinsi|νομός|область|област|المحافظة|都道府県|省份"),
    ("postal_code", "postal-code", "postal code|postcode|zip|zip code|plz|postleitzahl|code postal|código postal|cep|cap
        codice postale|kod pocztowy|postnummer
        postal|npa|postnr|codice di avviamento postale|postinumero|psč|irányítószám|cod poștal|codul poștal|posta kodu
        poštanski broj|poštna številka|kode pos|poskod|pašto kodas|pasta indekss|postiindeks|ταχυδρομικός κώδικας
        ταχ κώδικας|τκ|индекс|почтовый индекс|індекс|поштовий індекс|пощенски код|الرمز البريدي|מיקוד|郵便番号|邮编|邮政编码|郵遞區號
        우편번호|รหัสไปรษณีย์|mã bưu điện"),
    ("country", "country country-name", "country|country region|country of residence|land|pays|país|paese|nazione|kraj
        maa|země|krajina|ország|țara|ülke|država|negara|χώρα|страна|країна|държава|البلد|الدولة|国|国家"),
    ("birth_date", "bday", "date of birth|birth date|birthday|dob|geburtsdatum|geburtstag|date de naissance|fecha de nacimiento
        data de nascimento|data di nascita|geboortedatum|data urodzenia|födelsedatum|fødselsdato"),
    ("gender", "sex", "gender|sex|geschlecht|genre|sexe|género|sexo|sesso|geslacht|płeć|kön"),
    ("salutation", "honorific-prefix", "salutation|anrede|civilité|tratamiento|aanhef"),
    ("nationality", "", "nationality|citizenship|staatsangehörigkeit|nationalität|nationalité|nacionalidad|nacionalidade
        nazionalità|nationaliteit|obywatelstwo"),
    ("job_title", "organization-title", "job title|current title|occupation|beruf|berufsbezeichnung|profession|fonction|profesión
        profissão|professione|functie|beroep|stanowisko"),
    ("website", "url", "website|website url|homepage|portfolio|portfolio url|webseite|site web|site internet|sitio web|página web
        sito web|strona internetowa|webbplats|hjemmeside"),
    ("linkedin", "", "linkedin|linkedin profile|linkedin url|linkedin profile url|linkedin profil|profil linkedin|perfil de linkedin"),
    ("github", "", "github|github profile|github url"),
    ("username", "", "username|benutzername|nom d utilisateur|nombre de usuario|nome de usuário|nome utente|gebruikersnaam
        nazwa użytkownika|användarnamn"),
    ("vat_id", "", "vat|vat id|vat number|ust id|ust idnr|numéro de tva|partita iva|btw nummer"),
];

const DOCUMENTS: &[KeyLabels] = &[
    ("resume", "", "resume|cv|curriculum vitae|curriculum|lebenslauf|currículo|życiorys"),
    ("cover_letter", "", "cover letter|covering letter|motivation letter|anschreiben|motivationsschreiben|lettre de motivation
        carta de presentación|carta de apresentação|lettera di presentazione|motivatiebrief|list motywacyjny|personligt brev"),
    ("photo", "", "photo|profile photo|profile picture|headshot|foto|zdjęcie"),
];

/// Words that ask for a detail only in a form that clearly asks for others. Elsewhere "Location" may be a job's.
const LOOSE_DETAILS: &[KeyLabels] = &[
    ("name", "", "ad|addressee"),
    ("street", "", "road|line 1|first line"),
    ("street2", "", "line 2|second line|flat|unit"),
    ("city", "", "location|place|suburb|village|municipality|settlement|by|sted|grad"),
    ("postal_code", "", "cp|tk"),
];

/// The details that an address may lack, each with what stands for it inside a longer name in code.
pub const STEMS: [(&str, &str); 8] = [
    ("email", "email"),
    ("phone", "phone|mobile"),
    ("postal_code", "zip|postcode|postalcode"),
    ("city", "city|town"),
    ("street", "street|address1|addr1|line1"),
    ("first_name", "firstname|givenname"),
    ("last_name", "lastname|surname|familyname"),
    ("name", "fullname"),
];

pub type KeyTable = Vec<(&'static str, &'static str, Phrases)>;

fn table(entries: &[KeyLabels]) -> KeyTable {
    entries.iter().map(|&(key, tokens, labels)| (key, tokens, Phrases::of(labels, words))).collect()
}

pub static DETAIL_KEYS: LazyLock<KeyTable> = LazyLock::new(|| table(DETAILS));
pub static LOOSE_KEYS: LazyLock<KeyTable> = LazyLock::new(|| table(LOOSE_DETAILS));
pub static DOCUMENT_KEYS: LazyLock<KeyTable> = LazyLock::new(|| table(DOCUMENTS));

phrases! {
    /// What may stand in a label without changing what it asks for.
    FILLERS = "your|my|the|a|an|of|or|and|please|enter|type|select|choose|what is|whats|what s|here|s|legal|current|primary|main
        contact|upload|attach|file|ihr|ihre|ihren|dein|deine|der|des|bitte|eingeben|oder|hochladen|votre|vos|ton|ta|le|la|l|de|du|d|ou
        saisissez|entrez|joindre|su|sus|tu|tus|el|del|o|introduce|adjuntar|seu|sua|do|da|il|tuo|tua|di|dell|della|inserisci|uw|je|jouw
        twój|twoje|twoja|din|ditt|dit
        add|write|provide|full|detailed|valid|with|required|optional|mandatory|und|mit|geben sie|ein|et|entrer|saisir
        veuillez|y|con|ingresa|ingrese|escribe|completa|completo|contacto|contato|e|insira|digite|inserire|un|en|vul in
        i|podaj|wpisz|och|ange|og|indtast|obligatoire|obligatorio|obrigatório|obbligatorio|ja|váš|vaše|vaša|zadejte
        zadajte|és|și|introduceți|ve|za|unesite|dan|anda|masukkan|lengkap|και|σας|το|τον|την|συμπληρώστε|εισάγετε|teie|sinun
        oma|syötä|anna|pre|pro|na|do|dvs|tău|vašu|vas|girin|giriniz|az|adja meg|vnesite|ihrer|ihres|the new|επικοινωνίας
        kontaktní|kontaktné|kontaktowy|kontakt|ваш|ваше|ваша|введите|введіть
        въведете|контактный|и|та|أدخل";
    /// Alone it asks for the street. Beside another detail, as in "Email address", it adds nothing.
    ADDRESS = "address|addr|adresse|anschrift|dirección|domicilio|endereço|morada|indirizzo|adres|adress|osoite|adresa|cím
        lakcím|adresi
        naslov|alamat|adresas|adrese|aadress|διεύθυνση|адрес|адреса|العنوان|عنوان|כתובת|住所|地址|주소|ที่อยู่|địa chỉ";
    /// It adds nothing to a phone or a street, and turns any other detail into something else.
    NUMBER = "number|no|nr|n|num|nummer|numéro|numer|číslo|szám|număr|numărul|numarası|broj|nomor|αριθμός|номер|رقم|số";
    /// What a field near an address may ask for, and no standard name of a profile holds.
    OTHER_DETAILS = "floor|building|door|entrance|stairs|block|house|landmark|district|neighborhood|neighbourhood|colonia|bairro|barrio
        additional|addition|supplement|complement|extra|continued|note|notes|comment|comments|instructions|message|search|find
        finder|lookup|locator|buscar|suche|suchen|recherche|rechercher|ricerca|zoek|alias|nickname|title|code|prefix|extension|ext
        area|tax|card|coupon|username|login|password|type|2|3|4|store|shop|pickup|ip|url|care of|c o";
    /// A box for the start of a phone number.
    DIALLING_CODE = "country code|country prefix|country calling code|dialling code|dialing code|dial code|ländervorwahl|landesvorwahl
        indicatif pays|código de país|prefisso internazionale|landcode|landskod|ddi";
    AREA_CODE = "area code|area|std code|vorwahl|ortsvorwahl|código de área|ddd|lada|netnummer|riktnummer|körzetszám|市外局番|区号";
    /// How a last name may start.
    NAME_PARTICLES = "van|von|de|del|della|der|den|di|da|dos|du|la|le|ter|ten|zu|af|al|el|bin|ben";
    NAME_TITLES = "mr|mrs|ms|miss|mx|dr|prof|sir|herr|frau|jr|sr|ii|iii|phd|md";
    /// A form that is beside the point of its page.
    SIDE_FORMS = "newsletter|newsletters|subscribe|subscription|signup|sign up|opt in|login|log in|sign in|password|forgot|reset|search
        locator|finder|coupon|voucher|review|comment|friend|share|notify|callback|verification|abonnieren|anmelden|connexion
        iniciar sesión|suscríbete|accedi|iscriviti|inloggen|nieuwsbrief|nyhetsbrev|nyhedsbrev|uutiskirje|hírlevél";
    /// They join two details that go into one field, as in "Street and number".
    JOINERS = "and|with|und|mit|et|avec|y|con|e|com|en|met|i|a|och|og|ja|és|și|ve|dan|και|и|та";
    /// How help starts that follows a label with no mark between them.
    INSTRUCTIONS = "enter|please|select|choose|find|your|we|note|for example|example|bitte|veuillez|saisissez|introduce|ingresa
        selecciona|inserisci|seleziona|insira";
    UPLOADING = "browse|drop|drag|click|to|files|document|attachment|no|chosen|datei|auswählen|fichier|archivo";
    CODE_FILLERS = "user|applicant|candidate|customer|person|personal|profile|account|input|field|txt|id|form|data|job application
        application";
    /// They tell one phone number or address of a person's from another.
    QUALIFIERS = "work|business|personal|private|home|daytime|preferred|residential|permanent|mailing|privat|geschäftlich
        professionnel|professionnelle|personnel|personnelle|day|evening|fixed|landline|fixe|fijo|fisso|personală";
    /// A second field for the same value.
    REPEATS = "confirm|confirmation|repeat|retype|re enter|verify|again|wiederholen|wiederholung|bestätigen|bestätigung|confirmez
        confirmer|répéter|confirmar|confirma|confirme|repetir|repite|conferma|ripeti|bevestig|herhaal|powtórz|bekräfta|upprepa|bekræft
        gentag|bekreft|gjenta|vahvista|znovu|megerősítése|tekrar|ulangi|επιβεβαίωση|повторите";
    /// An order has an address for each of these, and both are the user's.
    ORDER_ADDRESSES = "billing|bill|bill to|billaddr|invoice|invoicing|payment|shipping|ship|ship to|shipaddr|delivery|rechnungsadresse
        rechnungsanschrift|lieferadresse|lieferanschrift|versandadresse|facturation|livraison|facturación|envío|entrega|faturação
        cobrança|fatturazione|spedizione|consegna|factuuradres|bezorgadres|afleveradres|dostawy|faktury|fakturaadress|leveransadress
        fakturaadresse|leveringsadresse|laskutusosoite|toimitusosoite|fakturační|doručovací|dodací|fakturačná|dodacia|számlázási
        szállítási|facturare|livrare|fatura|teslimat|dostavu|dostave|pengiriman|χρέωσης|αποστολής|παράδοσης|доставки|доставка|التوصيل
        الشحن";
    /// Other signs that a form is a part of an order.
    CHECKOUT = "checkout|order|ordering|cart|basket|pickup|pick up|click and collect|guest customer|shipment|consignment|kasse|bestellung|bestellen|warenkorb
        versand|lieferung|zahlung|commande|panier|paiement|pedido|compra|carrito|pago|encomenda|pagamento|ordine|carrello|bestelling
        afrekenen|bezorging|zamówienie|zamówienia|dostawa|kassa|kassan|leverans|levering|tilaus|toimitus|objednávka|objednávky|doprava
        rendelés|megrendelés|szállítás|comanda|comenzii|sipariş|narudžba|porudžbina|dostava|pesanan|παραγγελία|παραγγελίας|заказ|заказа
        замовлення|поръчка|поръчката|تسليم|الدفع|お届け先|配送先|收货地址";
    /// In an order's titles these name nobody else, as in "Guest checkout" and "Additional information".
    NOBODY_IN_ORDER = "guest|additional|other";
    /// A title such as "Private person / Company" offers a choice, and does not make its fields a company's.
    PRIVATE_PERSON = "private person|private customer|individual|privatperson|privatkunde|particulier|particular|privato";
    /// What an order offers beside its addresses.
    ORDER_EXTRAS = "gift message|gift card|gift cards|gift certificate|gift voucher|gift wrap|gift wrapping|gift options|gift receipt
        free gift|bank|previous|seller|partner|reference|experience";
    GIFTS = "gift|geschenk|cadeau|regalo|presente|prezent|dárek|ajándék|подарок|подарунок|δώρο|hediye";
    /// Signs that an order is for a parcel, and no transfer of money.
    DELIVERY = "shipping|delivery|checkout|lieferung|lieferadresse|versand|livraison|envío|entrega|spedizione|consegna|bezorging|dostawa
        dostawy|leverans|levering|toimitus|doprava|szállítás|szállítási|livrare|teslimat|dostava|pengiriman|αποστολής|доставка|доставки";
    /// Whom a parcel is for.
    RECIPIENTS = "recipient|recipients|receiver|consignee|empfänger|empfängers|destinataire|destinatario|ontvanger|odbiorca|odbiorcy
        mottagare|modtager|mottaker|vastaanottaja|vastaanottajan|příjemce|príjemca|címzett|destinatar|alıcı|primalac|primatelj|penerima
        παραλήπτης|παραλήπτη|получатель|получателя|отримувач|отримувача|одержувач|одержувача|المستلم|收货人|收件人";
    /// A box that searches for an address.
    LOOKUPS = "lookup|search|finder|autocomplete|suggest|start typing";
    COMPANY = "company|organisation|organization|employer|firm|firma|firmenname|unternehmen|unternehmens|arbeitgeber|entreprise
        société|raison sociale|empresa|compañía|organización|azienda|ragione sociale|bedrijf|bedrijfsnaam|organisatie|firmy
        företag|företagsnamn|virksomhed|business name|business details|business information|firmendaten|unternehmensdaten
        företagets|firmanavn|firmaets|yritys|yrityksen|společnost|společnosti|spoločnosť|název firmy|název společnosti
        názov firmy|názov spoločnosti|nazwa firmy|razón social|razão social|cég|cégnév|companie|şirket|firme
        naziv firme|tvrtka|perusahaan|εταιρεία|εταιρείας|εταιρίας|επωνυμία|компания|организация|название компании
        компанія|фирма|الشركة|会社名|公司|公司名称|회사명";
    /// A section about someone or something else.
    OTHERS = "referee|referees|references|reference 1|reference 2|reference details|referrer|referred by|recommender|emergency
        next of kin|spouse|guardian|recipient|friend|colleague|beneficiary|dependant|dependants|dependent|dependents|witness|landlord
        guarantor|co applicant|co signer|previous|former|education|employment history|recent job|last job|gift|seller
        your gp|who should we contact|work history|work experience|other person
        referenzperson|referenzen|notfallkontakt|notfall|ehepartner|erziehungsberechtigte|erziehungsberechtigter|empfänger|ausbildung
        berufserfahrung|référent|références|urgence|conjoint|destinataire|tuteur|bénéficiaire|referencias|referente|emergencia
        cónyuge|destinatario|beneficiario|cônjuge|referenze|emergenza|coniuge|referenties|noodcontact|noodgevallen|ontvanger
        referencje|odbiorca|referenser|anhörig
        příjemce|príjemca|címzett|vastaanottaja|destinatar|alıcı|παραλήπτης|παραλήπτη|получатель|получателя|отримувач
        отримувача|одержувач|одержувача|緊急連絡先|紧急联系人";
    /// The same, in words that the title of a job or of a page may have as well.
    LIKELY_OTHERS = "reference|referral|manager|supervisor|partner|parent|parents|mother|father|child|children|guest|guests|passenger
        doctor|teacher|sponsor|nominee|attendee|pet|school|university|venue|event|project|property|bank|experience|employment
        secondary|second|alternate|alternative|additional|other|ref|referenz|vorgesetzter|vorgesetzte|kind|eltern|référence|enfant
        responsable|referencia|hijo|tutor|referenza|figlio|referentie|referens";
    /// What turns a detail into that of another time or person, or marks a trap.
    SHIFTS = "birth|born|maiden|issue|old|their|his|her|who|whom|whose|fax|leave|blank|empty|geburtsname|geburtsort|leer|naissance
        nacimiento|nascimento|nascita|kana|phonetic|furigana|カナ|フリガナ|ふりがな";
    /// How such an aside starts, as in "Country (of issue)".
    OF = "of|at|des|der|du|de|del|di|van";
    /// Keys that could be about anybody, beside those of a person's details.
    WHEREABOUTS = "location|standort|ubicación|localisation";
    /// What a section may be called and still be the user's.
    NEUTRAL = "details|information|info|account|login|links|social|online|profiles|documents|additional|more|other|further|step|part
        page|1|2|3|4|5|application|kontakt|kontaktdaten|angaben|weitere|coordonnées|contacto|datos|dados|contato|contatti|dati";
    /// A section that is the user's own, whatever stands above it.
    ONESELF = "about you|your details|your information|your contact details|personal details|personal information|applicant
        persönliche daten|persönliche angaben|ihre daten|vos coordonnées|informations personnelles|datos personales|dados pessoais
        dati personali|persoonlijke gegevens|dane osobowe|personuppgifter";

    REQUIRED = "required|required field|mandatory|pflichtfeld|erforderlich|obligatoire|requis|obligatorio|requerido|obrigatório
        obbligatorio|verplicht|wymagane|obligatoriskt|påkrævet";
    OPTIONAL = "optional|not required|freiwillig|facultatif|facultative|optionnel|opcional|facoltativo|opzionale|optioneel
        opcjonalnie|valfritt|valgfri|valgfritt";
    TERMS = "terms|conditions|privacy|eula|agb|nutzungsbedingungen|datenschutz|datenschutzerklärung|cgu|cgv|confidentialité|términos
        condiciones|privacidad|termos|termini|voorwaarden|regulamin|villkor|i certify|i confirm|i declare";
    /// How a select says that nothing is chosen.
    PROMPTS = "select|choose|please|pick|search|none selected|nothing selected|bitte|auswählen|wählen|sélectionnez|sélectionner
        choisissez|choisir|veuillez|seleccione|selecciona|seleccionar|elige|elija|selecione|escolha|seleziona|scegli|selecteer|kies
        maak een keuze|wybierz|välj|vælg|velg";
    /// What follows such a word in a prompt, as in "Select an option".
    AFTER_PROMPT = "a|an|one|your|option|select|choose|un|une|una|um|uma|een|sie|wählen|auswählen|choisir";

    DAY = "day|dd|tag|tt|jour|jj|día|giorno|gg|dag|dzień";
    MONTH = "month|mm|monat|mois|mes|mese|maand|miesiąc|månad|måned";
    YEAR = "year|yyyy|jahr|jjjj|année|aaaa|año|ano|anno|jaar|rok|år";

    SUBMIT = "submit|send|apply|sign up|register|create|complete|finish|done|join|subscribe|confirm|book|request|place order|pay
        get started|sign in|log in|absenden|senden|abschicken|einreichen|bewerben|jetzt bewerben|bewerbung absenden|registrieren
        anmelden|abschließen|envoyer|soumettre|postuler|valider|terminer|s inscrire|enviar|solicitar|registrarse|finalizar|submeter
        concluir|invia|inviare|registrati|versturen|verstuur|verzenden|verzend|wyślij|skicka|indsend";
    /// What a button may say that it submits.
    SUBMITTED = "application|form|order|message|request|enquiry|inquiry|registration|account|now|changes|answers|bewerbung|formular
        nachricht|jetzt|candidature|solicitud";
    SAVE = "save|update|speichern|sichern|enregistrer|guardar|salvar|salva|opslaan|zapisz|spara|gem|lagre";
    ADVANCE = "next|continue|proceed|review|weiter|fortfahren|suivant|suivante|continuer|siguiente|continuar|seguinte|próximo|avançar
        avanti|continua|successivo|volgende|verder|doorgaan|dalej|nästa|fortsätt|næste|neste";
    OKAY = "ok|okay";
    REVIEW = "review";
    /// What a button does that neither submits nor goes on.
    SIDEWAYS = "back|previous|prev|cancel|reset|clear|delete|deletion|test|remove|draft|later|add|another|continue edit|editing|upload
        browse|search|preview|skip
        close|with google|with facebook|with apple|with linkedin|with github|with microsoft|code|coupon|filter|filters|zurück|abbrechen
        löschen|entwurf|hinzufügen|bearbeiten|suchen|retour|précédent|annuler|supprimer|brouillon|ajouter|modifications|rechercher
        atrás|anterior|cancelar|borrar|eliminar|borrador|añadir|buscar|voltar|indietro|annulla|vorige|terug|annuleren|wstecz|anuluj
        tillbaka|avbryt";
}

pub const YES: [&str; 12] = ["true", "yes", "ja", "oui", "sí", "sì", "sim", "tak", "y", "on", "x", "1"];
pub const NO: [&str; 12] = ["false", "no", "nein", "non", "não", "nee", "nie", "nej", "nei", "n", "off", "0"];

/// Each month's names.
pub const MONTHS: [&str; 12] = [
    "January Jan Januar janvier enero janeiro gennaio januari styczeń",
    "February Feb Februar février febrero fevereiro febbraio februari luty",
    "March Mar März mars marzo março maart marzec marts",
    "April Apr avril abril aprile kwiecień",
    "May Mai mayo maio maggio mei maj",
    "June Jun Juni juin junio junho giugno czerwiec",
    "July Jul Juli juillet julio julho luglio lipiec",
    "August Aug août agosto augustus sierpień augusti",
    "September Sep Sept septembre septiembre setembro settembre wrzesień",
    "October Oct Oktober octobre octubre outubro ottobre październik",
    "November Nov novembre noviembre novembro listopad",
    "December Dec Dezember décembre diciembre dezembro dicembre grudzień desember",
];
