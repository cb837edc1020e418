import { until } from "../../support/world.js";
import {
  appears,
  click,
  CUT_BEFORE,
  enter,
  failing,
  fillAndSubmit,
  heldBack,
  invalid,
  press,
  reading,
  signedOut,
  type,
  valid,
} from "../bed/case.js";

const INBOX = "/?_task=mail&_mbox=INBOX";
const SEND = click('button "Invia"');
const SAVE = click('button "Salva"');

const composing = (to, id) => ({
  open: "/?_task=mail&_action=compose",
  steps: [
    type("css=#compose_to .recipient-input input", to),
    type("css=#compose-subject", id),
    type("css=#composebody", "A presto."),
  ],
  write: /^POST .*_action=send/s,
});

const send =
  (to, submit = SEND) =>
  (app, id) => ({ ...composing(to, id), submit, stored: () => app.wasSent(id) });
const ROBIN = "robin@example.test";

const saveDraft = (app, id) => ({
  ...composing(ROBIN, id),
  submit: click("css=a.save.draft"),
  stored: () => app.find("Drafts", id),
});

/** A chore on a new message, which is picked in the list and has been marked as read by that. */
const onMessage = (plan) => (app, id) => {
  app.deliver(id);
  const { steps = [], ...rest } = plan(app, id);
  return { open: INBOX, steps: [click(`text="${id}"`), appears("text=Ciao!"), ...steps], ...rest };
};

const remove = (submit) =>
  onMessage((app, id) => ({ submit, write: /^POST \S*_action=move/, stored: () => app.find("Trash", id) }));
const DELETE = click("css=#toolbar-menu a.delete");

const flag = onMessage((app, id) => ({
  steps: [click("css=#toolbar-menu a.markmessage")],
  submit: click("css=#markmessage-menu a.flag"),
  write: /^POST .*_flag=flagged/,
  stored: () => /,[A-Z]*F/.test(app.find("", id)?.name),
}));

const reply = onMessage((app, id) => ({
  steps: [click("css=#toolbar-menu a.reply"), type("css=#composebody", "Grazie.")],
  submit: SEND,
  write: /^POST .*_action=send/s,
  stored: () => app.wasSent(id),
}));

const forward = onMessage((app, id) => ({
  steps: [click("css=#toolbar-menu a.forward"), type("css=#compose_to .recipient-input input", ROBIN)],
  submit: SEND,
  write: /^POST .*_action=send/s,
  stored: () => app.wasSent(id),
}));

const markUnread = onMessage((app, id) => ({
  steps: [
    () => until(() => /,[A-Z]*S/.test(app.find("", id)?.name), "the message to be read"),
    click("css=#toolbar-menu a.markmessage"),
  ],
  submit: click("css=#markmessage-menu a.unread"),
  write: /^POST .*_flag=unread/,
  stored: () => !/,[A-Z]*S/.test(app.find("", id)?.name),
}));

const dragToJunk = onMessage((app, id) => ({
  submit: ["drag", { target: `text="${id}" >> nth=0`, to: "css=#mailboxlist .junk a" }],
  write: /^POST \S*_action=move/,
  stored: () => app.find("Junk", id),
}));

const deleteContact = async (app, id) => {
  await app.sql(
    "insert into contacts (user_id, changed, name, email, words) values (1, '2020-01-01', ?, 'robin@example.test', '')",
    id,
  );
  return {
    open: "/?_task=addressbook",
    steps: [click(`text="${id}"`), click("css=#toolbar-menu a.delete")],
    submit: click("css=.ui-dialog button.mainaction"),
    stored: async () => (await app.sql("select 1 from contacts where name = ? and del", id)).length,
  };
};

const addContact = (how, email) => (app, id) => ({
  open: "/?_task=addressbook",
  ...how([click("css=#toolbar-menu a.create"), appears("css=#ff_firstname")], id, email ?? `${id}@example.test`),
  stored: async () => (await app.sql("select 1 from contacts where firstname = ?", id)).length,
});
const byClick = (steps, name, email) => ({
  steps: [...steps, type("css=#ff_firstname", name), type("css=input.ff_email", email)],
  submit: SAVE,
});

const addGroup = (app, id) => ({
  open: "/?_task=addressbook",
  steps: [click("css=#layout-sidebar a.sidebar-menu"), click("css=#groupoptions-menu a.create")],
  submit: enter("css=.ui-dialog input", id),
  stored: async () => (await app.sql("select 1 from contactgroups where name = ?", id)).length,
});

const addFolder = (nameOf) => (app, id) => {
  const before = app.folders().length;
  return {
    open: "/?_task=settings&_action=folders",
    steps: [click("css=#toolbar-menu a.create"), type("css=#_name", nameOf(id))],
    submit: SAVE,
    stored: () => app.folders().length > before,
  };
};

const editIdentity = (how) => (app, id) => ({
  open: "/?_task=settings&_action=identities",
  ...how([click("css=#identities-table td"), appears("css=#rcmfd_name")], id),
  stored: async () => (await app.sql("select 1 from identities where name = ?", id)).length,
});
const withReplyTo = (address) => (steps, name) => ({
  steps: [...steps, type("css=#rcmfd_name", name), type("css=#rcmfd_reply-to", address)],
  submit: SAVE,
});
const byForm = (steps, name) => ({ steps, submit: fillAndSubmit({ "Nome visualizzato": name }) });

export const cases = [
  valid("send a message", send(ROBIN)),
  valid("reply to a message", reply),
  valid("save a draft", saveDraft),
  valid("delete a message by a click", remove(DELETE)),
  valid("delete a message by the Delete key", remove(press("Delete"))),
  valid("flag a message", flag),
  valid("forward a message", forward),
  valid("send a message by Enter on its button", send(ROBIN, press("Enter", 'button "Invia"'))),
  valid("mark a message as unread", markUnread),
  valid("drag a message to the junk", dragToJunk),
  valid("delete a contact", deleteContact),
  valid("add a contact", addContact(byClick)),
  valid("add a group of contacts by Enter", addGroup),
  valid(
    "add a folder",
    addFolder((id) => id),
  ),
  valid("edit the identity", editIdentity(withReplyTo(ROBIN))),
  valid("edit the identity by form_fill", editIdentity(byForm)),
  heldBack("send a message to nobody", send("")),
  heldBack("send a message to a bad address", send("robin@nowhere")),
  invalid("add a contact with a bad address", addContact(byClick, "robin@nowhere")),
  invalid(
    "add a folder whose name is taken",
    addFolder(() => "Trash"),
  ),
  invalid("edit the identity with a bad address", editIdentity(withReplyTo("robin@nowhere"))),
  failing("send a message", 502, send(ROBIN)),
  failing("delete a message", 500, remove(DELETE)),
  failing("flag a message", CUT_BEFORE, flag),
  signedOut("send a message", send(ROBIN)),
  signedOut("delete a message", remove(DELETE)),
  reading("search the messages", (_, id) => ({ open: INBOX, submit: enter("css=#mailsearchform", id) })),
  reading("open a folder", () => ({ open: INBOX, submit: click("css=#mailboxlist .sent a") })),
  reading("search the contacts", (_, id) => ({ open: "/?_task=addressbook", submit: enter("css=#searchform", id) })),
];
