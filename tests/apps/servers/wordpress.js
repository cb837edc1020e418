// WordPress, on PHP's own server and MariaDB. Its data is read by SQL.
import assert from "node:assert/strict";
import os from "node:os";
import path from "node:path";

import { enter, type } from "../bed/case.js";
import { freePort, installed, run, serve } from "../bed/programs.js";

const [USER, PASSWORD] = ["casey", "made-up-Horse-7"];

const settings = (socket, url) => `<?php
define('DB_NAME', 'wp');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:${socket}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '${url}');
define('WP_SITEURL', '${url}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISABLE_WP_CRON', true);
define('FS_METHOD', 'direct');
$table_prefix = 'wp_';
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
`;

async function startDatabase(world, socket) {
  const common = ["--no-defaults", `--datadir=${world.dir}/db`, `--user=${os.userInfo().username}`];
  const { env } = world;
  await run("mariadb-install-db", [...common, "--auth-root-authentication-method=normal", "--skip-test-db"], { env });
  await serve(world, socket, installed("/usr/sbin/mariadbd"), [...common, "--skip-networking", `--socket=${socket}`]);
  const client = (...args) => run("mariadb", ["--no-defaults", "-S", socket, "-uroot", "-NB", ...args], { env });
  await client("-e", "create database wp");
  return (statement) => client("wp", "-e", `set sql_mode = ''; ${statement}`);
}

export async function start(world, url) {
  const [port, site, socket] = [await freePort(), path.join(world.dir, "site"), path.join(world.dir, "db.sock")];
  await run("cp", ["-rL", installed("/usr/share/wordpress"), site]);
  world.write("site/wp-config.php", settings(socket, url));
  const sql = await startDatabase(world, socket);
  const php = ["-d", "opcache.enable_cli=1", "-d", "sendmail_path=/bin/true", "-S", `127.0.0.1:${port}`, "-t", site];
  await serve(world, port, "php", php, { env: { PHP_CLI_SERVER_WORKERS: "4" } });

  const answer = await fetch(`http://127.0.0.1:${port}/wp-admin/install.php?step=2`, {
    method: "POST",
    body: new URLSearchParams({
      weblog_title: "Notes",
      user_name: USER,
      admin_password: PASSWORD,
      admin_password2: PASSWORD,
      admin_email: `${USER}@example.test`,
    }),
  });
  assert.match(await answer.text(), /Success!/);
  const preferences = 'a:1:{s:14:"core/edit-post";a:1:{s:12:"welcomeGuide";b:0;}}';
  await sql(`update wp_options set option_value = '' where option_name = 'show_avatars';
    insert into wp_usermeta (user_id, meta_key, meta_value) values (1, 'wp_persisted_preferences', '${preferences}')`);
  return {
    port,
    credentials: /^wordpress_(logged_in_)?[0-9a-f]{32}$/,
    writes: /^POST (?!.*action=(heartbeat|wp-remove-post-lock|query-attachments))/,
    signIn: { open: "/wp-login.php", steps: [type("css=#user_login", USER), enter("css=#user_pass", PASSWORD)] },
    endSession: () => sql("delete from wp_usermeta where meta_key = 'session_tokens'"),
    sql,
    has: async (rest) => (await sql(`select 1 from ${rest}`)) !== "",
  };
}
