import assert from "node:assert/strict";

import { refOf } from "../support/agent.js";
import { PASSWORD, startDjango } from "../support/django.js";
import { onEveryRoute } from "../support/routes.js";
import { until } from "../support/world.js";

onEveryRoute("the Django admin", (scenario) => {
  scenario("a group and a user are made, and another user deleted", async ({ world, agent, browser }) => {
    const django = await startDjango(world);
    if (browser) {
      // The person signs in, in a tab of their own. The agent never learns how.
      await browser.chrome(`chrome.tabs.update({ url: "${django.url}" })`);
      await until(() => browser.evaluate(`${django.url}login`, "document.readyState === 'complete'"));
      await browser.evaluate(
        django.url,
        `id_username.value = "root"; id_password.value = "${PASSWORD}"; document.forms[0].submit()`,
      );
      await until(async () => (await browser.tabAt(django.url)).title.startsWith("Site administration"));
    }
    let reply = await agent.do("navigate", { url: django.url });
    if (!browser) {
      await agent.do("type", { target: "label=Username", text: "root" });
      reply = await agent.do("type", { target: "label=Password", text: PASSWORD, submit: true });
    }
    assert.match(reply, /heading "Site administration"/);

    await agent.do("click", { target: refOf(reply, 'link "Groups"', 'link "Add"') });
    await agent.do("type", { target: 'textbox "Name"', text: "Editors" });
    await agent.do("select", {
      target: "css=#id_permissions_from",
      values: ["Authentication and Authorization | user | Can view user"],
    });
    await agent.do("click", { target: "css=#id_permissions_add" });
    assert.match(await agent.do("click", { target: 'button "Save"' }), /was added successfully/);

    await agent.do("click", { target: 'link "Users"' });
    await agent.do("click", { target: 'link "Add user"' });
    await agent.do("type", { target: "label=Username", text: "new-editor" });
    await agent.do("type", { target: 'textbox "Password:"', text: PASSWORD });
    await agent.do("type", { target: "label=Password confirmation", text: PASSWORD, submit: true });
    await agent.do("type", { target: "label=Email address", text: "editor@example.test" });
    await agent.do("check", { target: "label=Staff status" });
    await agent.do("select", { target: "css=#id_groups_from", values: ["Editors"] });
    await agent.do("click", { target: "css=#id_groups_add" });
    reply = await agent.do("click", { target: 'button "Save"' });

    await agent.do("check", { target: refOf(reply, " old-account |", "checkbox") });
    await agent.do("select", { target: "label=Action", values: ["Delete selected users"] });
    await agent.do("click", { target: 'button "Go"' });
    assert.match(await agent.do("click", { target: 'button "Yes, I’m sure"' }), /Successfully deleted 1 user/);

    const users = django.users();
    assert.deepEqual(Object.keys(users).sort(), ["new-editor", "older-account", "root"]);
    assert.deepEqual(users["new-editor"], {
      email: "editor@example.test",
      name: "",
      staff: true,
      password: true,
      groups: { Editors: ["view_user"] },
    });
    assert.ok(!agent.transcript.join().includes(PASSWORD));
    if (browser) assert.equal((await browser.tabs()).find((tab) => tab.active).url, django.url);
  });
});
