// JupyterLab. Its data is the files of its folder.
import fs from "node:fs";
import path from "node:path";

import { appears, enter, goes, press } from "../bed/case.js";
import { freePort, installed, serve } from "../bed/programs.js";

const TOKEN = "made-up-token-7";

export async function start(world) {
  const [port, files] = [await freePort(), path.join(world.dir, "files")];
  fs.mkdirSync(files);
  world.write(
    ".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings",
    JSON.stringify({ fetchNews: "false", checkForUpdates: false }),
  );
  const args = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    `--port=${port}`,
    `--ServerApp.root_dir=${files}`,
    `--IdentityProvider.token=${TOKEN}`,
    "--FileContentsManager.delete_to_trash=False",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  await serve(world, port, installed("jupyterlab/bin/jupyter-lab"), args, { env: { SHELL: "/bin/sh" } });
  const at = (name) => path.join(files, name);
  return {
    port,
    // It keeps no sessions that could be ended, so the proxy drops these.
    credentials: /^(username-|authorization$)/,
    // It saves its layout and settings by itself, and those are nobody's chore.
    writes: /^(POST|PUT|PATCH|DELETE) \/api\/contents/,
    tidy: [press("Escape")],
    signIn: { open: "/login?next=/api/status", steps: [enter("css=#password_input", TOKEN)] },
    loaded: [appears("css=.jp-Launcher"), goes("css=#jupyterlab-splash")],
    write: (name, text) => world.write(`files/${name}`, text),
    read: (name) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), "utf8") : undefined),
    list: () => fs.readdirSync(files),
  };
}
