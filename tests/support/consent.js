// The person's own browser with no extension, and remote debugging switched on in its settings.
import { once } from "node:events";
import net from "node:net";

import { findBrowser, PLAIN, until } from "./world.js";

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class ConsentingBrowser {
  /** It runs in the usual folder of the scratch home, and starts on a page of the person's own. */
  static async start(world, desktop, site, args = []) {
    const switchedOn = { devtools: { remote_debugging: { "user-enabled": true } } };
    world.write(".config/chromium/Local State", JSON.stringify(switchedOn));
    world.write(".config/chromium/Default/Preferences", JSON.stringify({ credentials_enable_service: false }));
    // The browser takes the port that it last had, else 9222.
    world.write(".config/chromium/DevToolsActivePort", `${await freePort()}\n/devtools/browser`);
    const own = site.page(`<textarea id="draft">Private draft</textarea>`, { title: "Private tab" });
    const flags = [...PLAIN, "--test-type", "--window-position=0,0", "--window-size=1280,900", ...args, own.url];
    const process = world.spawn(findBrowser(), flags, { env: { ...world.env, LANG: "C.UTF-8" } });
    await until(() => own.ask("document.hasFocus()"));
    return Object.assign(new ConsentingBrowser(), { desktop, own, process });
  }

  /** Answers the prompt that `call` brings up, and returns what that call gives. Cancel has the focus, and Allow is next. */
  async answer(allow, call) {
    const isAsking = async () => !(await this.own.ask("document.hasFocus()"));
    // A tab that a page has opened may be in front.
    await until(async () => !(await isAsking()) || void (await this.desktop.key("ctrl+1")), "the person's own tab");
    const reply = call();
    reply.catch(() => {});
    await until(isAsking, "the browser's prompt");
    await this.desktop.key(allow ? "Tab" : "Escape");
    // The prompt ignores a yes that comes too soon.
    await until(async () => !(await isAsking()) || void (await this.desktop.key("Return")), "the prompt to close");
    return reply;
  }
}
