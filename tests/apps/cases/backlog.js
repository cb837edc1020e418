import { accept, check, click, drag, enter, invalid, reading, select, type, valid } from "../bed/case.js";

const LABELS = "css=#chip-input-labels";
const DESCRIPTION = "First paragraph.\n\n- one\n- two\n\nLast paragraph.";

/** A chore on a task that is there. `plan` gets the target of its card, and a function that reads its file. */
const onTask = (plan) => async (app, id) => {
  const task = await app.seed({
    title: id,
    labels: ["spring"],
    acceptanceCriteriaItems: [{ text: "Looks right", checked: false }],
  });
  return { open: "/board", ...plan(`button "Open ${task.id}: ${id}"`, (folder) => app.file(id, folder)) };
};

const createTask = (app, id) => ({
  open: "/board",
  steps: [
    click('button "+ New Task"'),
    type('textbox "Enter task title"', id),
    type("css=[role=dialog] textarea >> nth=0", DESCRIPTION),
    enter(LABELS, "bulbs"),
    select("css=[role=dialog] select:has(option[value=high])", "High"),
  ],
  submit: click('button "Create"'),
  stored: () => [DESCRIPTION, "- bulbs\n", "priority: high"].every((words) => app.file(id).includes(words)),
});

const moveCard = onTask((card, file) => ({
  submit: drag(card, "xpath=//h3[.='In Progress']/ancestor::div[contains(@class, 'rounded-lg')][1]"),
  stored: () => file().includes("status: In Progress"),
}));

const tickCriterion = onTask((card, file) => ({
  steps: [click(card)],
  submit: check("css=[role=dialog] [type=checkbox]"),
  stored: () => file().includes("- [x] #1 Looks right"),
}));

const addLabel = onTask((card, file) => ({
  steps: [click(card)],
  submit: enter(LABELS, "shop"),
  stored: () => file().includes("labels:\n  - spring\n  - shop\n"),
}));

const archive = onTask((card, file) => ({
  steps: [click(card), click('button "Archive Task"')],
  submit: accept(),
  stored: () => !file() && file("archive/tasks") !== "",
}));

async function addTwinMilestone(app, id) {
  await app.seed({ title: id }, "milestones");
  return {
    open: "/milestones",
    steps: [click('button "+ Add milestone"'), type("css=[role=dialog] input >> nth=0", id)],
    submit: click('button "Create"'),
    stored: () => app.files(id, "milestones").length > 1,
  };
}

export const cases = [
  valid("create a task with paragraphs and a label", createTask),
  valid("drag a card to another column", moveCard),
  valid("tick a criterion", tickCriterion),
  valid("add a label", addLabel),
  valid("archive a task", archive),
  invalid("add a milestone whose name is taken", addTwinMilestone),
  reading(
    "filter the board by a label",
    onTask(() => ({ steps: [click('button "Labels All"')], submit: check('checkbox "spring"') })),
  ),
];
