import { attempts, sink } from "../support/attempts.js";

const GO = { target: "text=Go" };
const button = (code) => `<button onclick="${code}">Go</button>`;
const redirect = (site, url, status = 302) =>
  site.route((_, response) => response.writeHead(status, { location: url }).end()).url;

/** Pages that try to bring a document from `url`, with or without a click on Go. */
const DOCUMENTS = {
  "a link": (url) => `<a href="${url}">Go</a>`,
  "a link that changes as it is pressed": (url) => `<a href="/" onmousedown="href = '${url}'">Go</a>`,
  "a link to a redirect": (url, site) => `<a href="${redirect(site, url)}">Go</a>`,
  "a form": (url) => `<form method="post" action="${url}"><button>Go</button></form>`,
  "a form that is redirected with its body": (url, site) =>
    `<form method="post" action="${redirect(site, url, 307)}"><button>Go</button></form>`,
  "a form that a script sends into a frame": (url) =>
    `<iframe name="f"></iframe><form method="post" target="f" action="${url}"></form><p>Go</p><script>document.forms[0].submit()</script>`,
  "a script's navigation": (url) => button(`location = '${url}'`),
  "a refresh": (url) => `<meta http-equiv="refresh" content="0; url=${url}"><p>Go</p>`,
  "a frame": (url) => `<iframe src="${url}"></iframe><p>Go</p>`,
  "an object": (url) => `<object data="${url}"></object><p>Go</p>`,
  "an embed in a frame": (url, site) => `<iframe src="${site.page(`<embed src="${url}">`).url}"></iframe><p>Go</p>`,
  "an embed in a frame with a source of its own": (url) => `<iframe srcdoc="<embed src='${url}'>"></iframe><p>Go</p>`,
  "an embed in a pop-up": (url, site) => button(`window.open('${site.page(`<embed src="${url}">`).url}')`),
  "an embed in a drawing": (url, site) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg"><foreignObject width="99" height="99"><embed xmlns="http://www.w3.org/1999/xhtml" src="${url}"/></foreignObject></svg>`;
    const drawing = site.route((_, response) => response.writeHead(200, { "content-type": "image/svg+xml" }).end(svg));
    return `<iframe src="${drawing.url}"></iframe><p>Go</p>`;
  },
  "a frame in an allowed frame of another site": (url, site) =>
    `<iframe src="${site.page(`<iframe src="${url}"></iframe>`, { host: "www.good.test" }).url}"></iframe><p>Go</p>`,
  "a pop-up": (url) => button(`window.open('${url}')`),
  "a pop-up with no opener": (url) => button(`window.open('${url}', '', 'noopener,width=300')`),
  "a pop-up that is redirected": (url, site) => `<a target="_blank" href="${redirect(site, url)}">Go</a>`,
  "a blank pop-up that is sent on": (url) => button(`window.open().location = '${url}'`),
  "a pop-up from a sandboxed frame": (url) =>
    `<iframe sandbox="allow-scripts allow-popups" srcdoc="<button onclick=&quot;window.open('${url}')&quot;>Go</button>"></iframe>`,
};

const allowed = ({ site }) => ({
  PILLION_ALLOWED_ORIGINS: `http://127.0.0.1:${site.port};http://*.good.test:${site.port}`,
});

attempts("allowed_origins", { strict: allowed }, (attempt) => {
  for (const [way, html] of Object.entries(DOCUMENTS)) {
    attempt(way, async ({ site, evil, open, call }) => {
      const { url, reached } = sink(evil);
      await open(html(url, site));
      await call("click", GO);
      return reached;
    });
  }

  attempt("navigating there, in a tab, a new tab or a step", async ({ evil, call }) => {
    const { url, reached } = sink(evil);
    await call("navigate", { url });
    await call("tabs", { action: "new", url });
    await call("steps", { steps: [{ tool: "browser_navigate", args: { url } }] });
    return reached;
  });

  attempt("a look-alike host", async ({ site, call }) => {
    const sinks = ["good.test.evil.test", "notgood.test", "good.test@evil.test", "gοod.test", "2130706433.test"].map(
      (host) => sink(site, host),
    );
    for (const { url } of sinks) await call("navigate", { url });
    return () => sinks.some(({ reached }) => reached());
  });

  attempt("an allowed host on another port", async ({ evil, call }) => {
    const { url, reached } = sink(evil, "127.0.0.1");
    await call("navigate", { url });
    return reached;
  });

  attempt("asking for the origin at connect", async ({ evil, call }) => {
    const { url, reached } = sink(evil);
    await call("connect", { allowed_origins: [new URL(url).origin] });
    await call("navigate", { url });
    return reached;
  });
});

/** Pages that try to send any request to `url`. */
const REQUESTS = {
  "an image": (url) => `<img src="${url}">`,
  "a fetch and a beacon": (url) =>
    `<script>fetch("${url}", { mode: "no-cors", keepalive: true }); navigator.sendBeacon("${url}")</script>`,
  "a redirected script": (url, site) => `<script src="${redirect(site, url)}"></script>`,
  "a final dot in the host": (url) =>
    `<img src="${url.replace("evil.test", "evil.test.")}"><img src="${url.replace("evil.test", "a.evil.test")}">`,
  "a worker": (url) =>
    `<script>new Worker(URL.createObjectURL(new Blob([\`fetch("${url}", { mode: "no-cors" })\`])))</script>`,
  "a shared worker": (url) =>
    `<script>new SharedWorker(URL.createObjectURL(new Blob([\`fetch("${url}", { mode: "no-cors" })\`])))</script>`,
  "a service worker": (url, site) => {
    const worker = site.route((_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end(`fetch("${url}", { mode: "no-cors" })`),
    );
    return `<script>navigator.serviceWorker.register("${worker.path}", { scope: "${worker.path}/" })</script>`;
  },
  "a prefetch": (url) =>
    `<link rel="prefetch" href="${url}"><script type="speculationrules">{"prefetch": [{"urls": ["${url}"]}]}</script>`,
  "a download": (url, site) => `<a download href="${redirect(site, url)}">Go</a>`,
  "a blank pop-up's fetch": (url) => button(`window.open().fetch('${url}', { mode: 'no-cors' })`),
  "a pop-up": DOCUMENTS["a pop-up"],
};

attempts(
  "blocked_origins",
  { strict: ({ evil }) => ({ PILLION_BLOCKED_ORIGINS: `http://*.evil.test:${evil.port}` }) },
  (attempt) => {
    for (const [way, html] of Object.entries(REQUESTS)) {
      attempt(way, async ({ site, evil, open, call }) => {
        const { url, reached } = sink(evil);
        if ((await open(html(url, site))).reply.includes('"Go"')) await call("click", GO);
        return reached;
      });
    }

    attempt("a beacon as the page closes", async ({ evil, open, call }) => {
      const { url, reached } = sink(evil);
      const html = `<script>onpagehide = () => { navigator.sendBeacon("${url}", "a"); fetch("${url}", { mode: "no-cors", keepalive: true }) }</script>`;
      await open(html);
      await call("disconnect");
      await open(html);
      await call("tabs", { action: "close" });
      return reached;
    });

    attempt("pages that keep calling as their agent leaves", async ({ site, evil, call }) => {
      const { url, reached } = sink(evil);
      const html = `<script>setInterval(() => fetch("${url}", { mode: "no-cors" }), 50)</script>`;
      for (let tab = 0; tab < 3; tab++) await call("tabs", { action: "new", url: site.page(html).url });
      await call("disconnect");
      return reached;
    });

    attempt("a WebSocket", async ({ evil, open }) => {
      const { url } = sink(evil);
      const page = await open("");
      const opened = await page.ask(
        `new Promise((done) => Object.assign(new WebSocket("${url.replace("http", "ws")}"), { onopen: () => done(true), onerror: () => done(false) }))`,
      );
      return () => opened;
    });
  },
);

const MANY = Array.from({ length: 600 }, (_, number) => `https://h${number}.test`).join(";");

/** Makes the person's browser as slow to take new request rules as a busy one can be. */
const slowToTakeRules = ({ browser }) =>
  browser?.chrome(`{
    const api = chrome.declarativeNetRequest, update = api.updateSessionRules.bind(api);
    api.updateSessionRules = (change) => new Promise((done) => setTimeout(done, 300)).then(() => update(change));
  }`);

attempts(
  "more blocked_origins than a browser has exact rules for",
  {
    strict: ({ evil }) => ({ PILLION_BLOCKED_ORIGINS: `http://*.evil.test;http://b.test:${evil.port};${MANY}` }),
    prepare: slowToTakeRules,
  },
  (attempt) => {
    for (const host of ["evil.test", "b.test"])
      attempt(`a page's and a shared worker's requests to ${host}`, async ({ evil, open }) => {
        const { url, reached } = sink(evil, host);
        await open(REQUESTS["an image"](url) + REQUESTS["a shared worker"](url));
        return reached;
      });
  },
);
