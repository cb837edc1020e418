// A three-page application, with an upload and four custom widgets.
import { CV, ME } from "./forms.js";
import { openWidget, react } from "./widgets.js";

const SOURCE = react(
  `import Select from "react-select"; import { Autocomplete, Button, MenuItem, TextField } from "@mui/material";
          import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers"; import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";`,
  `const [at, go] = useState(0); const [data] = useState(new FormData()); const set = (key) => (value) => data.set(key, value);
          const text = (key, label) => <TextField key={label} required label={label} onChange={({ target }) => data.set(key, target.value)} />;
          const pages = [
            <>{text("name", "Name")}{text("email", "Email")}<label>Country<Select options={[{ label: "Canada" }, { label: "United Kingdom" }]} onChange={({ label }) => set("country")(label)} /></label></>,
            <><Autocomplete options={["Office", "Remote"]} onChange={(_, place) => set("place")(place)} renderInput={(props) => <TextField {...props} label="Location" />} />
              <TextField select required fullWidth defaultValue="" label="Work type" onChange={({ target }) => set("work")(target.value)}><MenuItem value="f">Full-time</MenuItem></TextField>
              <LocalizationProvider dateAdapter={AdapterDayjs}><DatePicker label="Date of birth" onChange={(day) => set("born")(day?.format("YYYY-MM-DD"))} /></LocalizationProvider></>,
            <><p>Resume *</p><Button component="label">Attach<input type="file" hidden onChange={({ target }) => set("cv")(target.files[0])} /></Button>
              <h3>Referee</h3>{text("referee", "Name")}</>];
          return <form key={at} onSubmit={(event) => (event.preventDefault(), at < 2 ? go(at + 1) : send(data))}>{pages[at]}<Button type="submit">{at < 2 ? "Next" : "Submit"}</Button></form>;`,
);

/** What its server gets from the example profile. */
export const APPLIED = {
  name: ME.name,
  email: ME.email,
  country: "United Kingdom",
  place: "Remote",
  work: "f",
  born: "1990-04-23",
  cv: CV,
  referee: "Robin Sample",
};

/** `box` is the inbox that it is sent to. */
export const openApplication = (context, box) => openWidget(context, SOURCE, box.script);
