// Roundcube in Italian, with Dovecot and an SMTP server. Its data is the Maildir, the SMTP server's box and SQLite.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { enter, type } from "../bed/case.js";
import { freePort, installed, serve, sqlite, unprivileged } from "../bed/programs.js";

const [USER, PASSWORD] = ["casey", "made-up-Horse-7"];

const dovecotSettings = (dir, port, { user, group }) => `base_dir = ${dir}/run
state_dir = ${dir}/state
log_path = ${dir}/dovecot.log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
default_internal_user = ${user}
default_internal_group = ${group}
default_login_user = ${user}
first_valid_uid = 1
mail_location = maildir:${dir}/Maildir
passdb {
  driver = static
  args = password=${PASSWORD}
}
userdb {
  driver = static
  args = uid=${user} gid=${group} home=${dir}
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
}
`;

const settings = (dir, imap, smtp) => `<?php $config = [
  'db_dsnw' => 'sqlite:///${dir}/roundcube.db',
  'imap_host' => '127.0.0.1:${imap}',
  'smtp_host' => '127.0.0.1:${smtp}',
  'smtp_user' => '',
  'smtp_pass' => '',
  'des_key' => '0123456789abcdef01234567',
  'plugins' => [],
  'skin' => 'elastic',
  'language' => 'it_IT',
  'mail_domain' => 'example.test',
  'create_default_folders' => true,
  'temp_dir' => '${dir}',
  'log_dir' => '${dir}',
  'enable_spellcheck' => false,
  'compose_save_localstorage' => false,
];`;

/** The names and texts of a Maildir's messages. Dovecot may rename one while they are read. */
function messagesIn(folder) {
  try {
    return ["new", "cur"]
      .map((part) => path.join(folder, part))
      .filter(fs.existsSync)
      .flatMap((at) =>
        fs.readdirSync(at).map((name) => ({ name, text: fs.readFileSync(path.join(at, name), "utf8") })),
      );
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    return messagesIn(folder);
  }
}

export async function start(world) {
  const { dir } = world;
  const [port, imap, smtp] = [await freePort(), await freePort(), await freePort()];
  for (const part of ["new", "cur", "tmp"]) fs.mkdirSync(`${dir}/Maildir/${part}`, { recursive: true });
  const owner = await unprivileged(world);
  const config = world.write("dovecot.conf", dovecotSettings(dir, imap, owner));
  await serve(world, imap, installed("/usr/sbin/dovecot"), ["-F", "-c", config], owner.ids);
  const inBox = ["-c", "aiosmtpd.handlers.Mailbox", `${dir}/sent`];
  await serve(world, smtp, installed("roundcube/bin/python"), [
    "-m",
    "aiosmtpd",
    "-n",
    "-l",
    `127.0.0.1:${smtp}`,
    ...inBox,
  ]);
  world.write("config/config.inc.php", settings(dir, imap, smtp));
  for (const name of ["defaults.inc.php", "mimetypes.php"])
    fs.copyFileSync(installed(`/etc/roundcube/${name}`), `${dir}/config/${name}`);
  const php = [
    "-d",
    "opcache.enable_cli=1",
    "-S",
    `127.0.0.1:${port}`,
    "-t",
    installed("/var/lib/roundcube/public_html"),
  ];
  await serve(world, port, "php", php, { env: { ROUNDCUBE_CONFIG_DIR: `${dir}/config`, PHP_CLI_SERVER_WORKERS: "4" } });

  const sql = (...args) => sqlite(`${dir}/roundcube.db`, ...args);
  return {
    port,
    credentials: /^roundcube_sess/,
    writes: /^POST (?!.*_action=(refresh|autocomplete))/,
    signIn: { open: "/", steps: [type("css=#rcmloginuser", USER), enter("css=#rcmloginpwd", PASSWORD)] },
    endSession: () => sql("delete from session"),
    sql,
    deliver(subject) {
      const head = `From: robin@example.test\nTo: ${USER}@example.test\nDate: ${new Date().toUTCString()}`;
      const file = world.write(`Maildir/tmp/${randomUUID()}`, `${head}\nSubject: ${subject}\n\nCiao!\n`);
      fs.chownSync(file, owner.ids.uid, owner.ids.gid);
      fs.renameSync(file, file.replace(/tmp(\/[^/]+)$/, "new$1"));
    },
    /** `folder` is "" for the inbox. */
    find: (folder, words) => messagesIn(`${dir}/Maildir/.${folder}`).find(({ text }) => text.includes(words)),
    wasSent: (words) => messagesIn(`${dir}/sent`).some(({ text }) => text.includes(words)),
    folders: () => fs.readdirSync(`${dir}/Maildir`).filter((name) => name.startsWith(".")),
  };
}
