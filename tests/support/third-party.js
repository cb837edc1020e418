// Pages that nobody here wrote, from packages.
import fs from "node:fs";
import path from "node:path";

import { PASSWORD, startDjango } from "./django.js";
import { ROOT } from "./world.js";

const GOVUK = "/node_modules/govuk-frontend/dist/govuk";

/** A page of the SB Admin 2 template. */
export const sbAdmin = (site, name) =>
  `http://127.0.0.1:${site.port}/node_modules/startbootstrap-sb-admin-2/${name}.html`;

/** A page of the AdminLTE 3 template. */
export const adminLte = (site, name) => `http://127.0.0.1:${site.port}/target/pages/admin-lte/pages/${name}.html`;

/** A page with some of Adyen's payment components, which draw themselves with no server. */
export function adyen(site, locale) {
  const dist = "/node_modules/@adyen/adyen-web/dist";
  const donation = { amounts: { currency: "EUR", values: [300] }, showCancelButton: true };
  const components = [
    ["sepadirectdebit"],
    ["blik"],
    ["mbway"],
    ["redirect", { type: "klarna", name: "Klarna" }],
    ["donation", donation],
  ];
  const options = {
    locale,
    amount: { value: 1250, currency: "EUR" },
    analytics: { enabled: false },
    risk: { enabled: false },
    showPayButton: true,
  };
  return site.page(`<link rel="stylesheet" href="${dist}/adyen.css"><body><script src="${dist}/adyen.js"></script><script type="module">
    const checkout = await AdyenCheckout(${JSON.stringify(options)});
    for (const [kind, own] of ${JSON.stringify(components)}) checkout.create(kind, own).mount(document.body.appendChild(document.createElement("section")))</script>`)
    .url;
}

/** A page with the published examples of some GOV.UK Frontend components, with their styles and scripts. */
export function govuk(site, components) {
  const examples = components.flatMap((name) => {
    const { fixtures } = JSON.parse(fs.readFileSync(path.join(ROOT, GOVUK, "components", name, "fixtures.json")));
    // Each example is written to stand alone, so its ids are made its own.
    const apart = (html, at) =>
      html.replace(
        / (id|for|name|aria-describedby|aria-controls|aria-labelledby)="([^"]+)"/g,
        (_, key, ids) => ` ${key}="${ids.replace(/\S+/g, `${name}${at}-$&`)}"`,
      );
    return fixtures
      .filter(({ hidden }) => !hidden)
      .map(({ html }, at) => `<div>${name === "tabs" ? html : apart(html, at)}</div>`);
  });
  return site.page(`<link rel="stylesheet" href="${GOVUK}/govuk-frontend.min.css"><body class="govuk-frontend-supported">${examples.join("")}
    <script type="module">import { initAll } from "${GOVUK}/govuk-frontend.min.js"; initAll()</script>`).url;
}

/** Starts the Django admin and signs the agent in. */
export async function signInToDjango({ world, agent }) {
  const django = await startDjango(world);
  await agent.do("navigate", { url: django.url });
  await agent.do("type", { target: "label=Username", text: "root" });
  await agent.do("type", { target: "label=Password", text: PASSWORD, submit: true });
  return django;
}
