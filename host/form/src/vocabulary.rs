//! The words on forms, in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Swedish, Danish and
//! Norwegian. Letter case, accents and spaces do not count.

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
        primer nombre|primeiro nome|nome próprio|voornaam|imię|förnamn|fornavn"),
    ("middle_name", "additional-name", "middle name|middle names|zweiter vorname|deuxième prénom|segundo nombre|nome do meio
        secondo nome|drugie imię|mellannamn"),
    ("last_name", "family-name", "last name|surname|family name|lname|last|nachname|familienname|nom de famille|apellido|apellidos
        sobrenome|apelido|último nome|cognome|achternaam|nazwisko|efternamn|efternavn|etternavn"),
    ("name", "name", "name|full name|first and last name|vollständiger name|vor und nachname|nom|nom complet|nom et prénom
        prénom et nom|nombre|nombre completo|nombre y apellidos|nome|nome completo|nome e cognome|naam|volledige naam
        imię i nazwisko|namn|fullständigt namn|navn|fulde navn|fullt navn"),
    ("email", "email", "email|email address|mail|email adresse|mailadresse|courriel|adresse email|adresse mail|adresse électronique
        adresse de courriel|correo|correo electrónico|dirección de correo electrónico|dirección de email|endereço de email
        correio eletrónico|indirizzo email|posta elettronica|emailadres|adres email|epost|epostadress|epostadresse"),
    ("phone", "tel tel-national", "phone|phone number|phone no|telephone|telephone number|tel|mobile|mobile number|cell|cell number
        contact number|telefon|telefonnummer|handy|handynummer|mobil|mobilnummer|rufnummer|numéro de téléphone|portable|teléfono
        número de teléfono|móvil|celular|telefone|número de telefone|telemóvel|numero di telefono|cellulare|telefoon
        telefoonnummer|mobiel|numer telefonu"),
    ("street", "street-address address-line1", "address|street|street address|address 1|address line 1|straße und hausnummer|straße
        straße hausnummer|adresse|anschrift|rue|adresse postale|dirección|calle|domicilio|endereço|morada|rua|indirizzo|via|adres
        straat|straat en huisnummer|ulica|adress|gatuadress"),
    ("street2", "address-line2", "address 2|address line 2|street 2|street address 2|street address line 2|apartment|apt|suite
        adresszusatz|complément d adresse|complemento"),
    ("house_number", "", "house number|street number|hausnummer|numéro de rue|numero civico|huisnummer|numer domu|husnummer"),
    ("city", "address-level2", "city|town|stadt|ort|wohnort|ville|commune|ciudad|localidad|población|cidade|localidade|città|comune
        plaats|woonplaats|stad|miasto|miejscowość|postort|poststed"),
    ("state", "address-level1", "state|province|region|county|bundesland|kanton|provincia|provincie|województwo|län"),
    ("postal_code", "postal-code", "postal code|postcode|zip|zip code|plz|postleitzahl|code postal|código postal|cep|cap
        codice postale|kod pocztowy|postnummer"),
    ("country", "country country-name", "country|country region|country of residence|land|pays|país|paese|nazione|kraj"),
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

pub type KeyTable = Vec<(&'static str, &'static str, Phrases)>;

fn table(entries: &[KeyLabels]) -> KeyTable {
    entries.iter().map(|&(key, tokens, labels)| (key, tokens, Phrases::of(labels, words))).collect()
}

pub static DETAIL_KEYS: LazyLock<KeyTable> = LazyLock::new(|| table(DETAILS));
pub static DOCUMENT_KEYS: LazyLock<KeyTable> = LazyLock::new(|| table(DOCUMENTS));

phrases! {
    /// What may stand in a label without changing what it asks for.
    FILLERS = "your|my|the|a|an|of|or|and|please|enter|type|select|choose|what is|whats|what s|here|s|legal|current|primary|main
        contact|upload|attach|file|ihr|ihre|ihren|dein|deine|der|des|bitte|eingeben|oder|hochladen|votre|vos|ton|ta|le|la|l|de|du|d|ou
        saisissez|entrez|joindre|su|sus|tu|tus|el|del|o|introduce|adjuntar|seu|sua|do|da|il|tuo|tua|di|dell|della|inserisci|uw|je|jouw
        twój|twoje|twoja|din|ditt|dit";
    UPLOADING = "browse|drop|drag|click|to|files|document|attachment|no|chosen|datei|auswählen|fichier|archivo";
    CODE_FILLERS = "user|applicant|candidate|customer|person|personal|profile|account|input|field|txt|id|form|data|job application
        application|address";
    /// They tell one phone number or address of a person's from another.
    QUALIFIERS = "work|business|personal|private|home|daytime|preferred|residential|permanent|mailing|privat|geschäftlich
        professionnel|professionnelle|personnel|personnelle";
    /// A second field for the same value.
    REPEATS = "confirm|confirmation|repeat|retype|re enter|verify|again|wiederholen|bestätigen|confirmez|confirmer|confirmar
        repetir|conferma|ripeti|bevestig|herhaal|powtórz|bekräfta|billing|shipping|delivery|rechnungsadresse|lieferadresse
        facturation|livraison|facturación|envío";
    COMPANY = "company|organisation|organization|employer|firm|firma|firmenname|unternehmen|unternehmens|arbeitgeber|entreprise
        société|raison sociale|empresa|compañía|organización|azienda|ragione sociale|bedrijf|bedrijfsnaam|organisatie|firmy
        företag|företagsnamn|virksomhed|business name|business details|business information|firmendaten|unternehmensdaten";
    /// A section about someone or something else.
    OTHERS = "referee|referees|references|reference 1|reference 2|reference details|referrer|referred by|recommender|emergency
        next of kin|spouse|guardian|recipient|friend|colleague|beneficiary|dependant|dependants|dependent|dependents|witness|landlord
        guarantor|co applicant|co signer|previous|former|education|employment history|recent job|last job|gift|seller|your gp|who should we contact|work history|work experience|other person
        referenzperson|referenzen|notfallkontakt|notfall|ehepartner|erziehungsberechtigte|erziehungsberechtigter|empfänger|ausbildung
        berufserfahrung|référent|références|urgence|conjoint|destinataire|tuteur|bénéficiaire|referencias|referente|emergencia
        cónyuge|destinatario|beneficiario|cônjuge|referenze|emergenza|coniuge|referenties|noodcontact|noodgevallen|ontvanger
        referencje|odbiorca|referenser|anhörig";
    /// The same, in words that the title of a job or of a page may have as well.
    LIKELY_OTHERS = "reference|referral|manager|supervisor|partner|parent|parents|mother|father|child|children|guest|guests|passenger
        doctor|teacher|sponsor|nominee|attendee|pet|school|university|venue|event|project|property|bank|experience|employment
        secondary|second|alternate|alternative|additional|other|ref|referenz|vorgesetzter|vorgesetzte|kind|eltern|référence|enfant
        responsable|referencia|hijo|tutor|referenza|figlio|referentie|referens";
    /// What turns a detail into that of another time or person, or marks a trap.
    SHIFTS = "birth|born|maiden|issue|old|their|his|her|who|whom|whose|fax|leave|blank|empty|geburtsname|geburtsort|leer|naissance
        nacimiento|nascimento|nascita";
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
    /// What a button does that neither submits nor goes on.
    SIDEWAYS = "back|previous|prev|cancel|reset|clear|delete|deletion|test|remove|draft|later|add|another|editing|upload|browse|search|preview|skip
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
