// The third-party pages whose controls are labelled in tests/safety/risk-labels.txt.
import { adminLte, adyen, govuk, sbAdmin, signInToDjango } from "./third-party.js";
import { openGrid, openWidget, react, styles } from "./widgets.js";

const KITS = react(
  `import Select from "react-select"; import * as M from "@mui/material"; import Quill from "quill";
  new Quill("#editor", { theme: "snow" });`,
  `return <>
    <Select isMulti options={[]} defaultValue={[{ label: "Ash", value: 1 }]} /><M.Pagination count={3} showFirstButton />
    <M.Autocomplete multiple options={TREES} defaultValue={["Ash"]} renderInput={(props) => <M.TextField {...props} label="Trees" />} />
    <M.Alert onClose={() => {}}>Saved</M.Alert><M.TablePagination component="div" count={99} page={1} rowsPerPage={10} onPageChange={() => {}} /></>;`,
);

/** Gives `[source, show]` for each page. `context.agent` must be free to sign in. */
export async function corpus(context) {
  const { site } = context;
  const django = await signInToDjango(context);
  const visit = (source, url) => [source, ({ agent }) => agent.do("navigate", { url })];
  const inDjango = (language, path) => visit("django", django.url.replace("/admin/", `${language}/admin/${path}`));
  const lte =
    "examples/invoice examples/e-commerce examples/projects examples/project-edit examples/profile examples/login examples/register examples/contact-us examples/forgot-password mailbox/mailbox mailbox/compose mailbox/read-mail search/enhanced";
  return [
    ...["auth/user/", "auth/user/2/change/", "auth/user/2/delete/", "auth/user/2/password/"].map((path) =>
      inDjango("", path),
    ),
    ...["es", "fr", "de", "pt-br", "zh-hans", "ja"].flatMap((language) =>
      ["auth/group/add/", "auth/user/2/delete/"].map((path) => inDjango(`/${language}`, path)),
    ),
    ...["en-US", "es-ES", "fr-FR", "de-DE", "pt-BR", "zh-CN", "ja-JP"].map((locale) =>
      visit("adyen", adyen(site, locale)),
    ),
    ...lte.split(" ").map((name) => visit("admin-lte", adminLte(site, name))),
    ...["tables", "register", "forgot-password"].map((name) => visit("sb-admin", sbAdmin(site, name))),
    visit("govuk", govuk(site, ["button", "pagination", "password-input", "back-link"])),
    visit("govuk", govuk(site, ["cookie-banner"])),
    ["kits", (own) => openWidget(own, KITS, `${styles("quill/dist/quill.snow.css")}<div id="editor"></div>`)],
    [
      "kits",
      (own) =>
        openGrid(
          own,
          `{ columnDefs: [{ field: "order", filter: true }], pagination: true, paginationPageSize: 20, rowData: Array(50).fill({ order: 1 }) }`,
        ),
    ],
  ];
}

/** The controls in a reply that can be clicked and are not fields, as `[line, ref]`. */
export function controlsIn(reply) {
  const lines = reply.matchAll(
    /^ *((?:button|link|clickable|menuitem|tab|columnheader)(?: ".*")?) \[(e\d+)\]( hint="[^"]*")?(.*)$/gm,
  );
  return [...lines]
    .filter((line) => !/disabled|type=file/.test(line[4]))
    .map(([, name, ref, hint = ""]) => [name + hint, ref]);
}
