import { check, click, drag, enter, invalid, reading, select, type, valid } from "../bed/case.js";

const INTRO = "css=[data-contentpath=intro] [role=textbox]";
const TAGS = "css=.tagit-new input";
const SAVE = click('button "Save draft"');

/** The newest saved version of the page with this title. */
async function revisionOf(app, title) {
  const rows = await app.sql("select content from wagtailcore_revision where object_str = ? order by id desc", title);
  return JSON.parse(rows[0]?.[0] ?? "{}");
}

const paragraphsIn = (html = "") => [...html.matchAll(/<p[^>]*>(.*?)<\/p>/g)].map(([, text]) => text).join("|");

async function childrenOf(app, parent) {
  const query = `select child.title from wagtailcore_page child, wagtailcore_page parent
    where parent.id = ? and child.path like parent.path || '____' order by child.path`;
  return (await app.sql(query, parent)).flat();
}

/** Adds a page with two children, whose titles are `id` and a letter. */
async function seedSection(app, id) {
  const section = await app.seed(id);
  for (const letter of "ab") await app.seed(id + letter, section);
  return section;
}

const publishArticle = async (app, id) => ({
  open: `/admin/pages/${await seedSection(app, id)}/`,
  steps: [
    click(`link "Add a child page to '${id}a'"`),
    type('textbox "Title"', `New ${id}`),
    type(INTRO, "First, with “quotes”.\nSecond."),
    type(TAGS, `${id}-x,${id}-y,`),
    click('button "More actions"'),
  ],
  submit: click('button "Publish"'),
  async stored() {
    const query = `select intro, name from journal_article
      join wagtailcore_page page on page.id = page_ptr_id
      join journal_articletag on content_object_id = page.id join taggit_tag tag on tag.id = tag_id
      where title = ? and live order by name`;
    const rows = await app.sql(query, `New ${id}`);
    const tags = rows.map(([, name]) => name).join();
    return paragraphsIn(rows[0]?.[0]) === "First, with “quotes”.|Second." && tags === `${id}-x,${id}-y`;
  },
});

async function addBlockAndLink(app, id) {
  const related = await app.seed(`${id}r`);
  return {
    open: `/admin/pages/${await app.seed(id)}/edit/`,
    steps: [
      click('button "Insert a block"'),
      select('combobox "Search options…"', "Paragraph"),
      type("css=[data-contentpath=body] [role=textbox]", "One.\nTwo."),
      click('button "Choose a page"'),
      type('textbox "Search term"', `${id}r`),
      click(`link "${id}r"`),
    ],
    submit: SAVE,
    async stored() {
      const revision = await revisionOf(app, id);
      return paragraphsIn(JSON.parse(revision.body ?? "[]")[0]?.value) === "One.|Two." && revision.related === related;
    },
  };
}

async function reorder(app, id) {
  const section = await seedSection(app, id);
  return {
    open: `/admin/pages/${section}/?ordering=ord`,
    submit: drag('button "Drag Item 2 of 2"', 'button "Drag Item 1 of 2"'),
    stored: async () => (await childrenOf(app, section)).join() === `${id}b,${id}a`,
  };
}

const unpublish = async (app, id) => ({
  open: `/admin/pages/${await seedSection(app, id)}/`,
  steps: [click(`button "More options for '${id}b'"`), click(`link "Unpublish page '${id}b'"`)],
  submit: click('button "Yes, unpublish it"'),
  stored: async () =>
    (await app.sql("select title from wagtailcore_page where title like ? and not live", `${id}%`)).join() === `${id}b`,
});

async function deletePicked(app, id) {
  const section = await seedSection(app, id);
  return {
    open: `/admin/pages/${section}/?ordering=title`,
    steps: [check('checkbox "Select" >> nth=1'), click('link "Delete selected pages"')],
    submit: click('button "Yes, delete"'),
    stored: async () => (await childrenOf(app, section)).join() === `${id}a`,
  };
}

async function takeSlug(app, id) {
  await app.seed(`${id}t`);
  return {
    open: `/admin/pages/${await app.seed(id)}/edit/`,
    steps: [click('tab "Promote"'), type('textbox "Slug"', `${id}t`)],
    submit: SAVE,
    stored: async () => "slug" in (await revisionOf(app, id)),
  };
}

export const cases = [
  valid("publish an article with paragraphs and tags", publishArticle),
  valid("add a block and choose a related page", addBlockAndLink),
  valid("reorder pages by a drag", reorder),
  valid("unpublish a page from its row's menu", unpublish),
  valid("delete a picked page", deletePicked),
  invalid("give a page a slug that is taken", takeSlug),
  reading("search the pages", async (app, id) => ({
    open: `/admin/pages/${await seedSection(app, id)}/`,
    submit: enter('textbox "Search term"', `${id}a`),
  })),
];
