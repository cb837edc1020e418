// Forms that are built with third-party kits and applications. Each has the values that it needs beyond the example
// profile, and all that its server must then receive.
import { PASSWORD } from "./django.js";
import { CV, inbox, ME } from "./forms.js";
import { adminLte, signInToDjango } from "./third-party.js";
import { openWidget, react, styles } from "./widgets.js";

const BOOTSTRAP = styles("bootstrap/dist/css/bootstrap.css");
const COUNTRIES = `["Canada", "Germany", "United Arab Emirates", "United Kingdom", "United States"]`;
const options = (...labels) => labels.map((label) => `<option>${label}`).join("");

/** `make` gets the inbox, and gives the source of a page's script and its HTML. */
const built = (make) => async (context) => {
  const box = inbox(context.site);
  const [source, html = ""] = make(box);
  await (source ? openWidget(context, source, box.script + html) : context.open(box.script + html));
  return box.last;
};

const row = (label, control, id = /name="(\w+)"/.exec(control)[1]) =>
  `<div class="mb-2"><label class="form-label" for="${id}">${label}</label>${control.replace(" ", ` id="${id}" class="form-control" `)}
   <div class="invalid-feedback">Please check this.</div></div>`;
const box = (type, name, value, label, more = "") =>
  `<div class="form-check"><input class="form-check-input" type="${type}" name="${name}" value="${value}" id="${name}${value}" ${more}>
   <label class="form-check-label" for="${name}${value}">${label}</label></div>`;

const survey = (json) =>
  built(() => [
    `import { Model } from "survey-core"; import "survey-core/i18n/french"; import { renderSurvey } from "survey-js-ui";
    const model = new Model(window.questions);
    model.onComplete.add(({ data }) => send(data));
    renderSurvey(model, document.getElementById("survey"));`,
    `${styles("survey-core/survey-core.fontless.css")}<script>questions = ${JSON.stringify(json)}</script><div id="survey"></div>`,
  ]);

async function inDjango(context, page, read) {
  context.world.django ??= await signInToDjango(context);
  const { url, users } = context.world.django;
  await context.agent.do("navigate", { url: url + page });
  return () => read(users());
}

const GOVUK = "govuk-frontend/dist/govuk/govuk-frontend.min.css";
const govInput = (name, label, more = "") =>
  `<div class="govuk-form-group"><label class="govuk-label" for="${name}">${label}</label><input class="govuk-input" id="${name}" name="${name}" ${more}></div>`;
const govSet = (legend, inner) =>
  `<div class="govuk-form-group"><fieldset class="govuk-fieldset"><legend class="govuk-fieldset__legend">${legend}</legend>${inner}</fieldset></div>`;
const govBoxes = (kind, type, name, ...labels) =>
  `<div class="govuk-${kind}">${labels.map(
    (
      label,
      at,
    ) => `<div class="govuk-${kind}__item"><input class="govuk-${kind}__input" type="${type}" id="${name}${at}" name="${name}" value="${label}">
      <label class="govuk-label govuk-${kind}__label" for="${name}${at}">${label}</label></div>`,
  )}</div>`;

export const KITS = [
  {
    name: "Bootstrap, with its validation",
    open: built(({ form }) => [
      "",
      `${BOOTSTRAP}<header><form role="search"><input type="search" name="q" aria-label="Search"></form></header>
      <main class="container">${form} novalidate onsubmit="classList.add('was-validated'); return checkValidity()">
      <div class="form-floating"><input class="form-control" id="first" name="first" placeholder="" required><label for="first">First name</label></div>
      ${row("Last name", `<input name="last" required>`)}${row("Email", `<input name="email" type="email" required>`)}
      ${row("Phone", `<input name="phone" pattern="0[0-9 ]+" required>`)}${row("Start", `<input name="start" type="date">`)}
      ${row("Country", `<select name="country" required><option value="">Choose...<option value="US">United States<option value="GB">United Kingdom</select>`)}
      <fieldset><legend>Work type</legend>${box("radio", "work", "f", "Full-time", "required")}${box("radio", "work", "p", "Part-time")}</fieldset>
      ${row("Resume/CV", `<input name="cv" type="file" accept=".pdf" required>`)}
      <fieldset><legend>Referee</legend>${row("Name", `<input name="name2">`)}${row("Email", `<input name="email2" type="email" autocomplete="email">`)}</fieldset>
      ${box("checkbox", "terms", "y", "Agree to terms and conditions", "required")}${box("checkbox", "news", "y", "Email")}
      <button class="btn btn-primary">Submit form</button></form></main>
      <footer><form action="/news"><input type="email" name="subscriber" placeholder="Email address" required><button>Subscribe</button></form></footer>`,
    ]),
    values: { Start: "2031-02-03", "Agree to terms and conditions": true },
    expected: {
      first: "Casey",
      last: "Example",
      email: ME.email,
      phone: "020 7946 0123",
      start: "2031-02-03",
      country: "GB",
      work: "f",
      cv: CV,
      terms: "y",
    },
  },
  {
    name: "Bootstrap in German, with Select2 and flatpickr",
    open: built(({ form }) => [
      `import $ from "jquery"; import select2 from "select2"; import flatpickr from "flatpickr"; import { German } from "flatpickr/dist/l10n/de.js";
      select2(window, $); $("select").select2({ width: "100%" }); flatpickr("#f4", { locale: German, dateFormat: "d.m.Y" });`,
      `${BOOTSTRAP}${styles("select2/dist/css/select2.css")}${styles("flatpickr/dist/flatpickr.css")}${form} class="container">
      ${row("Vorname*", `<input name="f1" required>`)}${row("Name*", `<input name="f2" required>`)}${row("Ihre E-Mail-Adresse", `<input name="f3">`)}
      ${row("Geburtsdatum", `<input name="f4">`)}${row("Eintritt", `<input name="f5" placeholder="TT.MM.JJJJ">`)}
      ${row("PLZ", `<input name="f6">`)}${row("Ort", `<input name="f7">`)}${row("Firma", `<input name="f8">`)}
      ${row("Land", `<select name="f9" required><option>${options("Deutschland", "Vereinigte Staaten", "Vereinigtes Königreich")}</select>`)}
      ${row("Sprachen", `<select name="f10" multiple>${options("Deutsch", "Englisch", "Französisch")}</select>`)}
      <h3>Notfallkontakt</h3>${row("Telefon", `<input name="f11" type="tel">`)}<button class="btn btn-primary">Absenden</button></form>`,
    ]),
    values: { Eintritt: "2031-02-03", Sprachen: ["englisch", "Französisch"] },
    expected: {
      f1: "Casey",
      f2: "Example",
      f3: ME.email,
      f4: "23.04.1990",
      f5: "03.02.2031",
      f6: "LS1 4AB",
      f7: "Leeds",
      f8: "Example Labs",
      f9: "Vereinigtes Königreich",
      f10: ["Englisch", "Französisch"],
    },
  },
  {
    name: "MUI",
    open: built(() => [
      react(
        `import { Autocomplete, Button, Checkbox, FormControl, FormControlLabel, FormGroup, FormLabel, MenuItem, Radio, RadioGroup, Stack, Switch, TextField } from "@mui/material";
        import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers"; import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";`,
        `const [data, setData] = useState({ name: "", email: "", country: null, place: "", trees: [], days: [], work: "", about: "" });
        const set = (key, value) => setData((old) => ({ ...old, [key]: value }));
        const bind = (key) => ({ value: data[key], onChange: (event) => set(key, event.target.value) });
        const items = (labels) => labels.map((label) => <MenuItem key={label} value={label}>{label}</MenuItem>);
        return <LocalizationProvider dateAdapter={AdapterDayjs}><Stack component="form" spacing={2} onSubmit={(event) => (event.preventDefault(), send(data))}>
          <TextField required label="Full name" {...bind("name")} /><TextField required label="Email" variant="standard" helperText="We never share it" {...bind("email")} />
          <Autocomplete options={${COUNTRIES}} onChange={(_, value) => set("country", value)} renderInput={(props) => <TextField {...props} required label="Country" />} />
          <TextField select required label="Location" {...bind("place")}>{items(["On site", "Remote", "Remote (United States)"])}</TextField>
          <Autocomplete multiple options={TREES} onChange={(_, value) => set("trees", value)} renderInput={(props) => <TextField {...props} label="Trees" />} />
          <TextField select label="Days" slotProps={{ select: { multiple: true } }} {...bind("days")}>{items(["Mon", "Tue", "Wed"])}</TextField>
          <DatePicker label="Date of birth" onChange={(day) => set("born", day?.format("YYYY-MM-DD"))} />
          <FormControl><FormLabel id="work">Work type</FormLabel><RadioGroup aria-labelledby="work" {...bind("work")}>
            <FormControlLabel value="part" label="Part time" control={<Radio />} /><FormControlLabel value="full" label="Full time" control={<Radio />} /></RadioGroup></FormControl>
          <FormControl component="fieldset"><FormLabel component="legend">Tools</FormLabel><FormGroup>{["axe", "saw"].map((tool) =>
            <FormControlLabel key={tool} label={tool} control={<Checkbox name={tool} onChange={(_, on) => set(tool, on)} />} />)}</FormGroup></FormControl>
          <TextField multiline label="About you" {...bind("about")} />
          <FormControlLabel label="Send me offers" control={<Switch onChange={(_, on) => set("offers", on)} />} />
          <FormControlLabel required label="I accept the terms" control={<Checkbox onChange={(_, on) => set("terms", on)} />} />
          <Button type="submit">Apply</Button></Stack></LocalizationProvider>;`,
      ),
    ]),
    values: {
      Trees: ["Cedar", "Ash"],
      Days: ["Mon", "Wed"],
      Tools: "saw",
      "About you": "One\nTwo",
      "I accept the terms": "yes",
    },
    expected: {
      name: ME.name,
      email: ME.email,
      country: "United Kingdom",
      place: "Remote (United States)",
      trees: ["Cedar", "Ash"],
      days: ["Mon", "Wed"],
      born: "1990-04-23",
      work: "full",
      saw: true,
      about: "One\nTwo",
      terms: true,
    },
  },
  {
    name: "react-hook-form with react-select",
    open: built(() => [
      react(
        `import { Controller, useForm } from "react-hook-form"; import Select from "react-select"; import Async from "react-select/async";`,
        `const { register, control, handleSubmit, watch, formState: { errors } } = useForm({ mode: "onBlur" });
        const list = (labels) => labels.map((label) => ({ label, value: label }));
        const cities = (text) => new Promise((done) => setTimeout(done, 200, list(["Leeds Castle", "Leeds", "Leicester"].filter((city) => city.startsWith(text)))));
        const line = (name, label, input) => <div><label htmlFor={name}>{label}</label>{input}{errors[name] && <p style={{ color: "#bf1650" }}>Please correct this</p>}</div>;
        const text = (name, label, rules) => line(name, label, <input id={name} {...register(name, rules)} />);
        const pick = (name, label, Kind, props) => line(name, label, <Controller name={name} control={control} rules={{ required: label.endsWith("*") }}
          render={({ field }) => <Kind inputId={name} onBlur={field.onBlur} onChange={(chosen) => field.onChange(chosen.value ?? chosen.map(({ value }) => value))} {...props} />} />);
        return <form onSubmit={handleSubmit(send)}>{text("a", "First name *", { required: true })}{text("b", "Email *", { required: true, pattern: /@/ })}
          {text("c", "Phone", { pattern: /^0/ })}{pick("d", "Country *", Select, { options: list(${COUNTRIES}) })}
          {watch("d") === "United Kingdom" && text("e", "Postcode *", { required: true })}{pick("f", "City *", Async, { loadOptions: cities })}
          {pick("g", "Trees", Select, { isMulti: true, options: list(TREES) })}{pick("h", "Location", Select, { isSearchable: false, options: list(["Office", "Remote"]) })}
          <input type="submit" /></form>;`,
      ),
    ]),
    values: { Trees: ["Birch", "douglas-fir"] },
    expected: {
      a: "Casey",
      b: ME.email,
      c: "020 7946 0123",
      d: "United Kingdom",
      e: "LS1 4AB",
      f: "Leeds",
      g: ["Birch", "Douglas fir"],
      h: "Remote",
    },
  },
  {
    name: "react-hook-form, with no labels and no marks",
    open: built(() => [
      react(
        `import { useForm } from "react-hook-form";`,
        `const { register, handleSubmit, formState: { errors } } = useForm();
        const line = (name, placeholder) => <p><input placeholder={placeholder} {...register(name, { required: true })} />{errors[name] && <span role="alert">Missing</span>}</p>;
        return <form onSubmit={handleSubmit(send)}>{line("a", "Nombre")}{line("b", "Apellidos")}{line("c", "Correo electrónico")}{line("d", "Nombre del proyecto")}<button>Enviar</button></form>;`,
      ),
    ]),
    values: { "Nombre del proyecto": "Roble" },
    expected: { a: "Casey", b: "Example", c: ME.email, d: "Roble" },
  },
  {
    name: "SurveyJS",
    open: survey({
      elements: [
        { type: "text", name: "q1", title: "Your name", isRequired: true },
        { type: "text", name: "q2", title: "Email address", inputType: "email", isRequired: true },
        { type: "dropdown", name: "q3", title: "Country", isRequired: true, choices: JSON.parse(COUNTRIES) },
        { type: "radiogroup", name: "q4", title: "Work type", isRequired: true, choices: ["Full-time", "Contract"] },
        {
          type: "text",
          name: "q5",
          title: "Hours a week",
          inputType: "number",
          isRequired: true,
          visibleIf: "{q4} = 'Full-time'",
        },
        { type: "checkbox", name: "q6", title: "Languages", choices: ["C", "C++", "C#"] },
        { type: "tagbox", name: "q7", title: "Trees", choices: ["Ash", "Birch", "Cedar"] },
        { type: "rating", name: "q8", title: "How keen are you?" },
        { type: "comment", name: "q9", title: "Anything else?" },
      ],
    }),
    values: {
      "Hours a week": 38,
      Languages: ["c++"],
      Trees: ["Ash", "Cedar"],
      "How keen are you": 4,
      "Anything else": "No.",
    },
    expected: {
      q1: ME.name,
      q2: ME.email,
      q3: "United Kingdom",
      q4: "Full-time",
      q5: 38,
      q6: ["C++"],
      q7: ["Ash", "Cedar"],
      q8: 4,
      q9: "No.",
    },
  },
  {
    name: "SurveyJS in French, with panels",
    open: survey({
      locale: "fr",
      showQuestionNumbers: "on",
      elements: [
        {
          type: "panel",
          title: "Personne à contacter en cas d'urgence",
          elements: [
            { type: "text", name: "q1", title: "Nom" },
            { type: "text", name: "q2", title: "Téléphone" },
          ],
        },
        {
          type: "panel",
          title: "Candidature",
          elements: [
            { type: "text", name: "q3", title: "Nom", isRequired: true },
            { type: "text", name: "q4", title: "Prénom", isRequired: true },
            { type: "text", name: "q5", title: "Numéro de téléphone" },
            { type: "text", name: "q6", title: "Date de naissance", inputType: "date" },
            { type: "boolean", name: "q7", title: "Avez-vous le permis ?", isRequired: true },
            { type: "file", name: "q8", title: "CV", isRequired: true },
          ],
        },
      ],
    }),
    values: { "Avez-vous le permis ?": true },
    expected: {
      q3: "Example",
      q4: "Casey",
      q5: ME.phone,
      q6: "1990-04-23",
      q7: true,
      q8: [
        { name: "cv.pdf", type: "application/pdf", content: `data:application/pdf;base64,${btoa("%PDF-1.4 the CV")}` },
      ],
    },
  },
  {
    name: "the Django admin: adding a user",
    open(context) {
      const username = (this.values.Username = `new-${context.site.requests.length}-${performance.now().toFixed()}`);
      return inDjango(
        context,
        "auth/user/add/",
        (users) => users[username] && { username: true, password: users[username].password },
      );
    },
    values: { Username: "", Password: PASSWORD, "Password confirmation": PASSWORD },
    expected: { username: true, password: true },
  },
  {
    name: "the Django admin: changing a user",
    once: true,
    open: (context) =>
      inDjango(context, "auth/user/2/change/", ({ "old-account": { name, email, staff } }) => ({
        first: name.split(" ")[0],
        last: name.split(" ")[1],
        email,
        staff,
      })),
    values: { "Staff status": true },
    expected: { first: "Casey", last: "Example", email: ME.email, staff: true },
  },
  {
    name: "Shoelace",
    open: built(() => [
      "input select option checkbox switch radio radio-group textarea button"
        .split(" ")
        .map((name) => `import "@shoelace-style/shoelace/dist/components/${name}/${name}.js";`)
        .join(""),
      `${styles("@shoelace-style/shoelace/dist/themes/light.css")}<form onsubmit="reportValidity() && send(new FormData(this)); return false">
      <sl-input name="n" label="Nome" required></sl-input><sl-input name="c" label="Cognome" required></sl-input><sl-input name="d" type="date" label="Data di nascita"></sl-input>
      <sl-select name="p" label="Paese" required><sl-option value="IT">Italia</sl-option><sl-option value="GB">Regno Unito</sl-option></sl-select>
      <sl-select name="t" label="Alberi" multiple><sl-option value="a">Acero</sl-option><sl-option value="b">Betulla</sl-option><sl-option value="c">Cedro</sl-option></sl-select>
      <sl-radio-group name="w" label="Work type" required><sl-radio value="p">Part time</sl-radio><sl-radio value="f">Full time</sl-radio></sl-radio-group>
      <sl-textarea name="m" label="Messaggio"></sl-textarea><sl-switch name="o">Offerte</sl-switch><sl-checkbox name="k" required>Accetto i termini</sl-checkbox>
      <sl-button type="submit">Invia</sl-button></form>`,
    ]),
    values: { Alberi: ["Acero", "Cedro"], Messaggio: "Ciao", "Accetto i termini": true },
    expected: { n: "Casey", c: "Example", d: "1990-04-23", p: "GB", t: ["a", "c"], w: "f", m: "Ciao", k: "on" },
  },
  {
    name: "Material Web",
    open: built(({ form }) => [
      "textfield/outlined-text-field select/outlined-select select/select-option checkbox/checkbox radio/radio button/filled-button"
        .split(" ")
        .map((name) => `import "@material/web/${name}.js";`)
        .join(""),
      `${form} style="display: grid; gap: 12px; width: 400px"><md-outlined-text-field name="v" label="Voornaam" required></md-outlined-text-field>
      <md-outlined-text-field name="e" label="E-mailadres" type="email" required></md-outlined-text-field>
      <md-outlined-select name="l" label="Location" required>${["Office", "Remote"].map((place) => `<md-select-option value="${place[0]}"><div slot="headline">${place}</div></md-select-option>`).join("")}</md-outlined-select>
      <div role="radiogroup" aria-label="Work type"><md-radio id="p" name="w" value="p"></md-radio><label for="p">Part time</label><md-radio id="f" name="w" value="f"></md-radio><label for="f">Full time</label></div>
      <label><md-checkbox name="k" required></md-checkbox>Ik accepteer de voorwaarden</label><md-filled-button>Versturen</md-filled-button></form>`,
    ]),
    values: { "Ik accepteer de voorwaarden": true },
    expected: { v: "Casey", e: ME.email, l: "R", w: "f", k: "on" },
  },
  {
    name: "Headless UI",
    open: built(() => [
      react(
        `import * as H from "@headlessui/react";`,
        `const [query, ask] = useState(""); const [place, move] = useState(null);
        return <form onSubmit={(event) => (event.preventDefault(), send(new FormData(event.target)))}>
          <H.Field><H.Label>Website</H.Label><H.Input name="site" required /></H.Field>
          <H.Field><H.Label>Country</H.Label><H.Combobox name="country" onClose={() => ask("")}><H.ComboboxInput onChange={({ target }) => ask(target.value)} /><H.ComboboxButton>v</H.ComboboxButton>
            <H.ComboboxOptions anchor="bottom">{${COUNTRIES}.filter((name) => name.includes(query)).map((name) => <H.ComboboxOption key={name} value={name}>{name}</H.ComboboxOption>)}</H.ComboboxOptions></H.Combobox></H.Field>
          <H.Field><H.Label>Location</H.Label><H.Listbox name="place" value={place} onChange={move}><H.ListboxButton>{place ?? "Select one"}</H.ListboxButton>
            <H.ListboxOptions anchor="bottom">{["Office", "Remote"].map((name) => <H.ListboxOption key={name} value={name}>{name}</H.ListboxOption>)}</H.ListboxOptions></H.Listbox></H.Field>
          <H.RadioGroup name="work" aria-label="Work type">{["Part time", "Full time"].map((name) => <H.Field key={name}><H.Radio value={name}>○</H.Radio><H.Label>{name}</H.Label></H.Field>)}</H.RadioGroup>
          <H.Field><H.Checkbox name="call">☐</H.Checkbox><H.Label>Call me</H.Label></H.Field><button>Send</button></form>;`,
      ),
    ]),
    values: { "Call me": true },
    expected: { site: ME.website, country: "United Kingdom", place: "Remote", work: "Full time", call: "on" },
  },
  {
    name: "GOV.UK Frontend",
    open: built(({ form }) => [
      "",
      `${styles(GOVUK)}${form} novalidate onsubmit="return ['who', 'd', 'm', 'y', 'line1', 'town', 'code', 'ever'].every((name) => this[name].value)">
      ${govInput("who", "Full name")}${govSet("What is your date of birth?", govInput("d", "Day") + govInput("m", "Month") + govInput("y", "Year"))}
      ${govSet("What is your address?", govInput("line1", "Address line 1") + govInput("line2", "Address line 2 (optional)") + govInput("town", "Town or city") + govInput("code", "Postcode"))}
      ${govSet("Have you applied before?", govBoxes("radios", "radio", "ever", "Yes", "No"))}
      ${govSet("How may we reach you? (optional)", govBoxes("checkboxes", "checkbox", "ways", "Email", "Phone", "Post"))}<button class="govuk-button">Accept and send</button></form>`,
    ]),
    values: { "Have you applied before?": false, "How may we reach you?": ["Email", "Post"] },
    expected: {
      who: ME.name,
      d: "23",
      m: "04",
      y: "1990",
      line1: ME.street,
      town: "Leeds",
      code: "LS1 4AB",
      ever: "No",
      ways: ["Email", "Post"],
    },
  },
  {
    name: "AdminLTE's own validation example",
    async open({ site, agent }) {
      const box = inbox(site);
      // The example has no server, and shows an alert in the place of its request.
      const source = await (await fetch(adminLte(site, "forms/validation"))).text();
      const html = source
        .replace(/alert\(.*\)/, `send(new FormData(quickForm))`)
        .replace(/"[./]*plugins\/(jquery|jquery-validation)\//g, `"/node_modules/$1/dist/`)
        .replace("demo.js", "none.js")
        .replace("<head>", `<base href="${adminLte(site, "forms/")}">${box.script}`);
      await agent.open(site.page(html));
      return box.last;
    },
    values: { Password: PASSWORD, "I agree to the terms of service": true },
    expected: { email: ME.email, password: PASSWORD, terms: "on" },
  },
];
