// Pages that make it hard to tell whether a row was submitted.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Desk, step } from "../support/batch.js";
import { closedPort } from "../support/site.js";

test("a request that only resembles an earlier one is the row's own, and is never sent twice", async (t) => {
  const desk = await Desk.of(t);
  const api = desk.site.route(({ body }, response) => response.end(body === "order=1001" ? "Thanks " : "Queued "));
  const page = desk.site
    .page(`<input aria-label="Order" id="order"><button onclick="send(order.value)">Mark</button><script>
    const send = async (order) => document.body.append(await (await fetch("${api.path}", { method: "POST", body: "order=" + order })).text());
    send(0)</script>`);
  const steps = [
    step("navigate", { url: page.url }),
    step("type", { target: "label=Order", text: "{{order}}" }),
    step("click", { target: 'button "Mark"' }, { expect: { text: "Thanks", timeout_ms: 300 } }),
  ];
  await desk.prepare("order\n1001\n1002", steps).run();
  const orders = api.requests().map(({ body }) => body);
  assert.deepEqual(
    [desk.statuses(), orders.filter((body) => body !== "order=0")],
    [
      ["done", "uncertain"],
      ["order=1001", "order=1002"],
    ],
  );
});

test("a commit is done only once a request has left and was answered well", async (t) => {
  const desk = await Desk.of(t);
  const open = { "access-control-allow-origin": "*" };
  const api = desk.site.route((_, response) => response.writeHead(500, open).end(), { host: "api.test" });
  const tracker = desk.site.route((_, response) => response.writeHead(200, open).end(), { host: "stats.test" });
  const check = desk.site.route((_, response) => response.end("{}"));
  const post = (url) => `fetch("${url}", { method: "POST", body })`;
  const rows = {
    n1: [post(desk.inbox.path), /^done/],
    n2: [post(desk.inbox.path), /^rejected .*HTTP 500/],
    late: [`setTimeout(() => ${post(desk.inbox.path)}, 800)`, /^done/],
    never: [
      `document.body.insertAdjacentHTML("beforeend", "<p class=error>Bad code</p>")`,
      /^failed .*no request was seen.*"Bad code"/,
    ],
    undo: [
      `event.target.outerHTML = "<div class='toast text-bg-danger'>Removed. Undo?</div>"; setTimeout(() => ${post(desk.inbox.path)}, 900)`,
      /^done/,
    ],
    parting: [
      `document.body.insertAdjacentHTML("beforeend", "<p class=error>Removed</p>"); onpagehide = () => navigator.sendBeacon("${desk.inbox.path}", body)`,
      /^uncertain/,
    ],
    checked: [`${post(`${check.path}?action=validate`)}; setTimeout(() => ${post(desk.inbox.path)}, 900)`, /^done/],
    silent: ["", /^uncertain .*No request was seen/],
    elsewhere: [`${post(api.url)}; ${post(tracker.url)}`, /^rejected .*api.test.*HTTP 500/],
    get: [`fetch("/missing?" + body)`, /^rejected .*GET .*HTTP 404/],
  };
  desk.extra = ({ for: name }) => `<p>Thanks for visiting</p><script>document.forms[0].onsubmit = (event) => {
    event.preventDefault(); const body = new URLSearchParams(new FormData(event.target)); ${rows[name][0]} }</script>`;
  desk.answer = ({ name }) => (name === "n2" ? { status: 500 } : undefined);
  await desk.prepare(["name,code", ...Object.keys(rows).map((name) => `${name},1`)].join("\n")).run();
  desk.results().forEach(({ status, error }, at) => assert.match(`${status} ${error}`, Object.values(rows)[at][1]));
  assert.deepEqual([desk.results().length, desk.names()], [10, ["n1", "n2", "late", "undo", "parting", "checked"]]);
});

test("with no expect, a tracker's answer does not pass for that of the row's own request", async (t) => {
  const desk = await Desk.of(t);
  const elsewhere = (host, answer) => desk.site.route((_, response) => answer(response), { host }).url;
  const takes = (response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end();
  const [tracker, barred] = ["stats.test", "barred.test"].map((host) => elsewhere(host, takes));
  const post = (url) => `fetch("${url}", { method: "POST", body });`;
  const rows = {
    reset: [
      post(elsewhere("api.test", (response) => response.socket.destroy())) + post(tracker),
      /^uncertain .*api.test.* failed/,
    ],
    blocked: [post(barred) + post(tracker), /^failed .*blocked by the origin rules/],
    get: [`fetch("${tracker}"); fetch("/missing?" + body); fetch("${tracker}")`, /^rejected .*GET .*HTTP 404/],
    n1: [post(desk.inbox.path) + post(barred), /^done/],
  };
  desk.extra = ({ for: name }) => `<script>document.forms[0].onsubmit = (event) => {
    event.preventDefault(); const body = new URLSearchParams(new FormData(event.target)); ${rows[name][0]} }</script>`;
  delete desk.steps[3].expect;
  await desk
    .prepare(["name,code", ...Object.keys(rows).map((name) => `${name},1`)].join("\n"))
    .run([], { PILLION_BLOCKED_ORIGINS: "http://barred.test" });
  desk.results().forEach(({ status, error }, at) => assert.match(`${status} ${error}`, Object.values(rows)[at][1]));
  assert.deepEqual([desk.results().length, desk.names()], [4, ["n1"]]);
});

test("a dry run fails a row whose commit would find no target", async (t) => {
  const desk = await Desk.of(t);
  desk.steps[3].args.target = 'button "Sumbit"';
  const { status } = await desk.prepare(1).run(["--dry-run", "--retries", "0"]);
  assert.deepEqual([status, desk.statuses(), desk.arrived], [1, ["failed"], []]);
});

test("a visit that deletes is never made twice", async (t) => {
  const desk = await Desk.of(t);
  const remove = desk.site.route((_, response) => response.writeHead(500).end("Oops"));
  await desk
    .prepare(1, [step("navigate", { url: `${remove.url}?action=delete&id={{code}}` })])
    .run(["--mode", "full-auto"]);
  assert.deepEqual([desk.statuses(), remove.requests().length], [["rejected"], 1]);
});

test("a row is not done if its download broke off, or its form was not seen to be taken", async (t) => {
  const desk = await Desk.of(t);
  const file = desk.site.route(({ query }, response) => {
    response.writeHead(200, { "content-disposition": "attachment; filename=a.bin", "content-length": 4000 });
    if (query.includes("n1")) response.end("x".repeat(4000));
    else response.write("x".repeat(2000), () => response.socket.end());
  });
  desk.extra = ({ for: name }) => `<a href="${file.path}?${name}">Report</a>`;
  await desk.prepare(2, [desk.steps[0], step("click", { target: "text=Report" })]).run(["--retries", "0"]);
  assert.deepEqual(desk.statuses(), ["done", "failed"]);
  assert.match(desk.results()[1].error, /download of "a.bin" failed/);

  desk.answer = ({ name }) => (name === "n2" ? { body: "<h1>Error</h1>Invalid CSRF token" } : undefined);
  const fill = { tool: "form_fill", args: { values: { Name: "{{name}}" }, allow_submit: true } };
  await desk.prepare(2, [desk.steps[0], fill]).run(["--out", "forms.jsonl"]);
  assert.deepEqual(
    [desk.statuses("forms.jsonl"), desk.names()],
    [
      ["done", "uncertain"],
      ["n1", "n2"],
    ],
  );
});

test("with no expect, a row that the site turns down is rejected, and runs again once it is corrected", async (t) => {
  const desk = await Desk.of(t);
  const signIn = desk.site.page(
    `<form method="post"><input name="u"><input type="password"><button>Entra</button></form>`,
  );
  const back = ({ name, code }) => `<form method="post"><p><label>Name <input name="name" value="${name}"></label></p>
    <p><label>Code <input name="code" value="${code}"></label> <span class="errorlist">Codice già usato</span></p><button>Submit</button></form>`;
  desk.answer = (fields) =>
    ({ taken: { body: back(fields) }, late: { body: `<script>location = "${signIn.url}"</script>` } })[fields.code];
  const steps = [...desk.steps.slice(0, 3), step("click", { target: 'button "Submit"' })];
  const rows = "name,code\nn1,good\nn2,taken\nn3,late";
  const { said } = await desk.prepare(rows, steps).run();
  assert.deepEqual(desk.statuses(), ["done", "rejected", "rejected"], said);
  assert.match(desk.results()[1].error, /came back with errors.*"Codice già usato"/);
  assert.match(desk.results()[2].error, /asks for a sign-in/);
  assert.match(desk.read("out.jsonl.html"), /2 rejected/);

  await desk.run();
  assert.deepEqual(desk.names(), ["n1", "n2", "n3"]);
  await desk.prepare(rows.replace("taken", "fresh"), steps).run();
  assert.deepEqual([desk.statuses(), desk.names().slice(3)], [["done", "done", "rejected"], ["n2"]]);
});

test("an expect counts only if it became true, and a rejection outranks it", async (t) => {
  const desk = await Desk.of(t);
  const api = desk.site.route(({ body }, response) => response.end(JSON.stringify({ ok: !body.includes("refused") })));
  const unclear = desk.site.route((_, response) => response.end("-1"));
  const send = (url) => `await fetch("${url}", { method: "POST", body }); document.body.append("Thanks")`;
  const rows = {
    refused: [send(api.path), "", "rejected"],
    proven: [send(unclear.path), "", "done"],
    held: [send(unclear.path), "Thanks", "uncertain"],
    taken: [send(api.path), "Thanks", "done"],
    unreachable: [
      `fetch("http://127.0.0.1:${await closedPort()}", { method: "POST", body }); document.body.append("Thanks")`,
      "",
      "failed",
    ],
  };
  desk.extra = ({ for: name }) => `${rows[name][1]}<script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault(); const body = new URLSearchParams(new FormData(event.target)); ${rows[name][0]} }</script>`;
  const { said } = await desk
    .prepare(["name,code", ...Object.keys(rows).map((name) => `${name},1`)].join("\n"))
    .run(["--retries", "0"]);
  assert.deepEqual(
    desk.statuses(),
    Object.values(rows).map(([, , status]) => status),
    said,
  );
});

test("a sign-in is not the row's submission, and a flow that only reads needs none", async (t) => {
  const desk = await Desk.of(t);
  const home = desk.site.route((_, response) => response.writeHead(303, { location: desk.form.path }).end());
  const signIn = desk.site.page(`<form method="post" action="${home.path}?action=login">
    <label>User <input name="user"></label><input name="password" type="password" value="x"><button>Sign in</button></form>`);
  const enter = [
    step("navigate", { url: signIn.url }),
    step("type", { target: "label=User", text: "casey", submit: true }, { commit: true }),
  ];
  desk.answer = ({ name }) => (name === "n2" ? { status: 422 } : undefined);
  await desk.prepare(2, [...enter, ...desk.steps.slice(1)]).run();
  assert.deepEqual(desk.statuses(), ["done", "rejected"]);

  const list = desk.site.page(`<label>Find <input oninput="hit.textContent = value"></label><p id="hit"></p>`);
  const read = [
    step("navigate", { url: list.url }),
    step("type", { target: "label=Find", text: "{{name}}" }, { save: { hit: "css=#hit" } }),
  ];
  await desk.prepare(1, read).run(["--out", "read.jsonl"]);
  assert.deepEqual(
    desk.results("read.jsonl").map(({ status, outputs }) => [status, outputs.hit]),
    [["done", "n1"]],
  );
});
