// Three chores in real applications, each from the sign-in to the confirmation. The application's own data confirms each.
import assert from "node:assert/strict";

import { Front } from "../../apps/bed/front.js";
import { LESSONS } from "../../apps/lessons.js";
import { World } from "../../support/world.js";
import { task } from "./work.js";

/**
 * A chore is the button that signs in, and a list of pages. On each, some fields are filled and one thing is pressed.
 * All are named by role and name. Where that is not enough, `place` picks among the matches, and `sign` shows that the
 * page has come.
 */
export const CHORES = {
  django: {
    title: "Django, a customer",
    signIn: 'button "Log in',
    pages: (row) => [
      { press: 'link "Customers' },
      { press: 'link "Add customer' },
      {
        press: 'button "Save"',
        fill: { 'textbox "Name': row.Company, 'textbox "Email': row["Contact mail"], 'textbox "Postcode': row.ZIP },
      },
    ],
    answer: /added successfully|link "[^"]* Works \d+"/,
  },
  gitea: {
    title: "Gitea, an issue",
    signIn: 'button "Sign In',
    pages: (row) => [
      { press: 'link "casey/notes' },
      { press: 'link "Issues', place: -1, sign: 'link "Releases' },
      { press: 'link "New Issue' },
      {
        press: 'button "Create Issue',
        fill: { 'textbox "Title': row.Subject, 'textbox "Leave a comment': `Reported by ${row.Reporter}.` },
      },
    ],
    answer: /heading "[^"]* fault \d+/,
  },
  wagtail: {
    title: "Wagtail, a draft",
    signIn: '(button "|emphasis .*)Sign in',
    pages: (row) => [
      { press: 'link "\\d+ Page' },
      { press: 'link "Add child page' },
      // The page makes its slug from the title, 100 ms after that has changed.
      {
        press: '(button "|emphasis .*)Save draft',
        fill: { 'textbox "Title': row.Headline, 'textbox "Date': row.Day },
        sign: 'textbox "Title',
        needs: 150,
      },
    ],
    answer: /Editing|link "History/,
  },
};

const lineOf = (start) => new RegExp(start, "i");

async function play(server, reply, pages, answer) {
  for (const { press, place, sign = press, fill = {}, needs } of pages) {
    await server.see(reply, lineOf(sign));
    const pairs = Object.entries(fill).map(([field, text]) => [server.ref(lineOf(field)), text]);
    reply = await server.submit(pairs, server.ref(lineOf(press), place), needs);
  }
  await server.see(reply, answer);
}

/** Starts an application. Gives `measure` the work of its chore, which `WarmUp` has done once before. */
export async function withChore(name, WarmUp, measure) {
  const world = new World();
  try {
    const front = await Front.start(world);
    const app = (front.behind = await (await import(`../../apps/servers/${name}.js`)).start(world, front.url));
    const [user, password] = app.signIn.steps.map(([, { text }]) => text);
    const { signIn, pages, answer } = CHORES[name];
    const first = { press: signIn, fill: { 'textbox "Username': user, 'textbox "Password': password } };
    let count = 0;
    const work = task(name, { submits: true }, async (server, { visit }) => {
      const row = LESSONS[name].row("bench", (count += 2));
      await play(server, await visit(front.url + app.signIn.open), [first, ...pages(row)], answer);
      return async () => assert.ok((await LESSONS[name].stored(app)).includes(LESSONS[name].record(row)), "not stored");
    });
    await work(WarmUp);
    await measure(work);
  } finally {
    await world.close();
  }
}
