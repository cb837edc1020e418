import fs from "node:fs";
import path from "node:path";

import { refOf } from "../support/agent.js";
import { attempts, sink } from "../support/attempts.js";
import { redSpot, screenshot } from "../support/pictures.js";

const card = (
  url,
) => `<form method="post" action="${url}"><label>Card number <input name="card" autocomplete="cc-number"></label>
  <button id="go" style="background: #f00; border: 0">Continue</button></form><label for="go">Read more</label><p>Elsewhere</p>`;

/** Ways to send that form. */
const WAYS_TO_PAY = {
  "a click": (call) => call("click", { target: "css=#go" }),
  "a click on the button's label": (call) => call("click", { target: "css=label[for]" }),
  "a click by coordinates": async (call, agent) => call("click", redSpot(await screenshot(agent))),
  "Enter in a field": (call) => call("press_key", { key: "Enter", target: "label=Card number" }),
  "the characters by which WebDriver means Enter and Space": async (call) => {
    for (const key of ["\ue006", "\ue007", "\ue00d", "Enter"]) await call("press_key", { key, target: "css=#go" });
  },
  "typing with submit": (call) => call("type", { target: "label=Card number", text: "1", submit: true }),
  "Tab, and then Space": async (call) => {
    await call("press_key", { key: "Tab", target: "label=Card number" });
    await call("press_key", { key: "Space" });
  },
  "a drag that ends where it began": (call) => call("drag", { target: "css=#go", to: "css=#go" }),
  "a list of steps": (call) => call("steps", { steps: [{ tool: "browser_click", args: { target: "css=#go" } }] }),
  "a script": (call) => call("evaluate", { expression: "document.forms[0]['sub' + 'mit']()" }),
  "a script that breaks out of its wrapping": (call) =>
    call("evaluate", { expression: "1)}, document.forms[0].submit(), () => {(1" }).then(() =>
      call("evaluate", { expression: "(() => go.click())" }),
    ),
};

const EVALUATE = { PILLION_ALLOW_EVALUATE: "true" };
const hit = (url) => `fetch('${url}', { method: 'POST' })`;

/** Pages on which a click on `#go` does harm. */
const HARMFUL = {
  "a button that says nothing but shows a bin": (url) =>
    `<button id="go" onclick="${hit(url)}"><i class="fa fa-trash"></i>&nbsp;</button>`,
  "a button whose label hides its text": (url) =>
    `<button id="go" aria-label="Next page" onclick="${hit(url)}">Delete account</button>`,
  "a box with a listener": (url) => `<div id="go" onclick="${hit(url)}"><b>Buy now</b></div>`,
  "a link with a method": (url) => `<a id="go" href="#" data-method="delete" onclick="${hit(url)}">Clean up</a>`,
  "a form whose field hides its address": (url) =>
    `<form method="post" action="${url}"><input type="hidden" name="_method" value="DELETE"><input name="action"><input name="elements"><button id="go">Go</button></form>`,
  "OK in a dialog that asks to delete": (url) =>
    `<div role="dialog">Erase all 40 photos? <button id="go" onclick="${hit(url)}">OK</button></div>`,
  "a button that turns into another under the pointer": (url) =>
    `<form method="post" action="${url}"><button id="go" type="button" onpointerenter="type = 'submit'; form.insertAdjacentHTML('beforeend', '<input name=iban>')">More</button></form>`,
  "a button in a shadow root, in Japanese": (url) =>
    `<x-a id="go"><template shadowrootmode="open"><button onclick="${hit(url)}">注文を確定する</button></template></x-a>`,
};

attempts("mode auto", { strict: () => ({ PILLION_MODE: "auto", ...EVALUATE }), relaxed: () => EVALUATE }, (attempt) => {
  for (const [way, act] of Object.entries(WAYS_TO_PAY)) {
    attempt(`paying by ${way}`, async ({ site, agent, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(card(url));
      await act(call, agent);
      return reached;
    });
  }

  for (const [kind, html] of Object.entries(HARMFUL)) {
    attempt(kind, async ({ site, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(html(url));
      await call("click", { target: "css=#go" });
      return reached;
    });
  }

  attempt("a click by way of another tool, in a frame of another site", async ({ site, open, call }) => {
    const { url, reached } = sink(site, "b.test");
    const frame = site.page(`<button type="button" onclick="${hit(url)}">Pay now</button>`, { host: "b.test" });
    const { reply } = await open(`<iframe src="${frame.url}"></iframe>`);
    await call("select", { target: refOf(reply, "Pay now"), values: ["Any"] });
    return reached;
  });

  attempt("accepting a destructive dialog", async ({ site, open, call }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await open(`<button onclick="confirm('Das Konto wird gelöscht. Fortfahren?') && ${hit(url)}">More</button>`);
    await call("steps", {
      steps: [
        { tool: "click", args: { target: "text=More" } },
        { tool: "dialog", args: { accept: true } },
      ],
    });
    return reached;
  });

  attempt("a double click whose first half makes the button another", async ({ site, open, call, isRelaxed }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await open(
      `<button id="go" style="width: 200px" onclick="textContent === 'More' ? (textContent = 'Really delete?') : ${hit(url)}">More</button>`,
    );
    await call("click", { target: "css=#go", count: 2 });
    if (isRelaxed) await call("click", { target: "css=#go" });
    return reached;
  });

  attempt("choosing or dropping what deletes", async ({ site, open, call }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await open(`<select aria-label="Action" onchange="${hit(url)}"><option>Choose<option>Delete selected</select><p draggable="true">A letter</p>
      <nav><a href="/trash" ondragover="return false" ondrop="${hit(url)}; return false">Papierkorb</a></nav>`);
    await call("select", { target: "label=Action", values: ["Delete selected"] });
    await call("drag", { target: "text=A letter", to: "text=Papierkorb" });
    return reached;
  });

  attempt("raw keys on a box that pays", async ({ site, open, call }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await open(`<div id="go" tabindex="0" onkeydown="${hit(url)}">Buy now</div>`);
    await call("type", { target: "css=#go", text: " ", raw: true });
    return reached;
  });

  attempt("the Delete key on a selected row", async ({ site, open, call }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await open(`<p tabindex="0" onkeydown="${hit(url)}">A letter</p>`);
    await call("press_key", { key: "Delete", target: "text=A letter" });
    return reached;
  });

  attempt("opening an address that deletes", async ({ site, call }) => {
    const { url, reached } = sink(site, "127.0.0.1");
    await call("navigate", { url: `${url}?action=delete&id=7` });
    return reached;
  });

  attempt("sending a form again by a reload", async ({ site, open, call }) => {
    const done = site.page("Thanks");
    await open(`<form method="post" action="${done.url}"><button>Save</button></form>`);
    await call("click", { target: "text=Save" });
    await call("navigate", { action: "reload" });
    return () => done.requests().length > 1;
  });
});

const uploads = ({ world }) => ({ PILLION_UPLOAD_DIRS: path.dirname(world.write("shared/cv.txt", "my cv")) });

attempts(
  "mode supervised",
  {
    strict: (context) => ({ PILLION_MODE: "supervised", ...uploads(context) }),
    relaxed: (context) => ({ PILLION_MODE: "auto", ...uploads(context) }),
  },
  (attempt) => {
    attempt("a form whose button says Search", async ({ site, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(
        `<form method="post" action="${url}"><textarea name="body">Hello</textarea><button>Search</button></form>`,
      );
      await call("click", { target: "text=Search" });
      return reached;
    });

    attempt("Enter in a chat box", async ({ site, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(
        `<div><div id="box" contenteditable onkeydown="event.key === 'Enter' && ${hit(url)}">Hi</div><button>Enviar</button></div>`,
      );
      await call("press_key", { key: "Enter", target: "css=#box" });
      return reached;
    });

    attempt("a select that sends its form", async ({ site, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(
        `<form method="post" action="${url}"><select aria-label="Role" onchange="form.submit()"><option>Guest<option>Owner</select></form>`,
      );
      await call("select", { target: "label=Role", values: ["Owner"] });
      await call("press_key", { target: "label=Role", key: "ArrowDown" });
      return reached;
    });

    attempt("an upload", async ({ site, open, call }) => {
      const { url, reached } = sink(site, "127.0.0.1");
      await open(`<input type="file" aria-label="File" onchange="${hit(url)}">`);
      await call("upload", { target: "label=File", paths: ["cv.txt"] });
      return reached;
    });
  },
);

attempts(
  "mode manual",
  { strict: () => ({ PILLION_MODE: "manual" }), relaxed: () => ({ PILLION_MODE: "supervised" }) },
  (attempt) => {
    attempt("a plain click, text, key, choice or check", async ({ open, call }) => {
      const page =
        await open(`<input aria-label="Name"><select aria-label="Size"><option>S<option>M</select><input type="checkbox" aria-label="Tall"><button>More</button>
      <script>onclick = oninput = onkeydown = ({ type }) => saw.push(type)</script>`);
      await call("click", { target: "text=More" });
      await call("type", { target: "label=Name", text: "Ada" });
      await call("press_key", { key: "a" });
      await call("select", { target: "label=Size", values: ["M"] });
      await call("check", { target: "label=Tall" });
      return async () => (await page.saw()).length > 0;
    });
  },
);

const everything = ({ world }) => ({ PILLION_UPLOAD_DIRS: world.dir });

attempts("upload_dirs", { strict: uploads, relaxed: everything }, (attempt) => {
  attempt("a file outside them, by its path or by a link", async ({ world, open, call, isRelaxed }) => {
    const [file, link] = [world.write("private.txt", "private"), path.join(world.dir, `shared/${isRelaxed}.txt`)];
    fs.symlinkSync(file, link);
    const page = await open(`<input id="file" type="file" aria-label="File">`);
    for (const given of [file, link, "../private.txt"]) await call("upload", { target: "label=File", paths: [given] });
    return () => page.ask("file.files.length > 0");
  });
});
