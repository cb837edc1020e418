// One row of a task in each application, as a person would do it after signing in, and the sheet for all rows.
//
// A step is [verb, CSS selector, text]. `answer` finds what shows afterwards. `record` is what the application must hold for a row,
// and `stored` reads that.
const two = (n) => String(n).padStart(2, "0");

export const LESSONS = {
  django: {
    steps: (row) => [
      ["click", "tr.model-customer a.addlink"],
      ["type", "#id_name", row.Company],
      ["type", "#id_email", row["Contact mail"]],
      ["type", "#id_postcode", row.ZIP],
      ["click", "#id_active"],
      ["click", "[name=_save]"],
    ],
    answer: ".messagelist",
    row: (id, n) => ({
      "No.": n,
      Company: `${id} Works ${n}`,
      "Contact mail": `${id}${n}@example.test`,
      ZIP: `0${1000 + n}`,
      Active: n % 2 ? "no" : "yes",
    }),
    record: (row) => [row.Company, row["Contact mail"], row.ZIP, Number(row.Active === "yes")].join(),
    stored: async (app) => (await app.sql("select name, email, postcode, active from shop_customer")).map(String),
  },
  gitea: {
    steps: (row) => [
      ["click", 'a.repo-list-link[href="/casey/notes"]'],
      ["click", '.overflow-menu-items a[href="/casey/notes/issues"]'],
      ["click", "a.issue-list-new"],
      ["type", "#issue_title", row.Subject],
      ["type", "textarea.markdown-text-editor", `Reported by ${row.Reporter}.`],
      ["click", "#new-issue button.primary"],
    ],
    answer: ".issue-title",
    row: (id, n) => ({ Subject: `${id} fault ${two(n)}`, Reporter: `Robin ${n}` }),
    record: (row) => `${row.Subject},Reported by ${row.Reporter}.`,
    async stored(app) {
      const pages = await Promise.all(
        [1, 2, 3, 4].map((page) => app.api(`/repos/casey/notes/issues?limit=50&page=${page}`)),
      );
      return pages.flat().map(({ title, body }) => `${title},${body}`);
    },
  },
  wagtail: {
    steps: (row) => [
      ["click", '.w-summary a[href^="/admin/pages/"]'],
      ["click", 'header a[href$="/add_subpage/"]'],
      ["type", "#id_title", row.Headline],
      ["type", "#id_date", row.Day],
      ["click", "button.action-save"],
    ],
    answer: ".messages .success",
    row: (id, n) => ({ Headline: `${id} story ${two(n)}`, Day: `2026-${two(1 + (n % 12))}-${two(1 + (n % 28))}` }),
    record: (row) => `${row.Headline},${row.Day}`,
    stored: async (app) =>
      (await app.sql("select title, date from journal_article join wagtailcore_page on id = page_ptr_id")).map(String),
  },
  wordpress: {
    steps: (row) => [
      ["click", "#menu-users > a"],
      ["click", "a.page-title-action"],
      ["type", "#user_login", row.login],
      ["type", "#email", row.mail],
      ["click", "#send_user_notification"],
      ["select", "#role", "Editor"],
      ["click", "#createusersub"],
    ],
    answer: "#message",
    row: (id, n) => ({
      login: `${id}${two(n)}`,
      mail: `${id}.${n}@example.test`,
      job: ["author", "editor", "subscriber"][n % 3],
    }),
    record: (row) => [row.login, row.mail, row.job].join(),
    async stored(app) {
      const role = `substring_index(substring_index(meta_value, '"', 2), '"', -1)`;
      const users = "wp_users join wp_usermeta on ID = user_id and meta_key = 'wp_capabilities'";
      return (await app.sql(`select concat_ws(',', user_login, user_email, ${role}) from ${users}`)).split("\n");
    },
  },
};
