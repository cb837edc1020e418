// The Django admin, with the models in ../shop. Its data is read by SQL.
import { PASSWORD, startDjango } from "../../support/django.js";
import { enter, type } from "../bed/case.js";
import { sqlite } from "../bed/programs.js";

export async function start(world) {
  const { url, database } = await startDjango(world, ["shop"]);
  const sql = (...args) => sqlite(database, ...args);
  return {
    port: Number(new URL(url).port),
    credentials: /^sessionid$/,
    writes: /^POST /,
    signIn: { open: "/admin/login/", steps: [type("label=Username", "root"), enter("label=Password", PASSWORD)] },
    endSession: () => sql("delete from django_session"),
    sql,
    has: async (rest, ...values) => (await sql(`select 1 from ${rest}`, ...values)).length > 0,
  };
}
