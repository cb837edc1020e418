// One call fills and submits a form of each kit, and its server gets exactly what the profile says.
import assert from "node:assert/strict";

import { KITS } from "../support/form-kits.js";
import { withUploads, writeProfile } from "../support/forms.js";
import { onEveryRoute } from "../support/routes.js";

onEveryRoute(
  "forms of third-party kits",
  (scenario) => {
    for (const kit of KITS)
      scenario(kit.name, async (context) => {
        const [received, { agent, world }] = [await kit.open(context), context];
        if (!kit.once) assert.equal((await agent.form("gate_check")).ready, false);
        const answer = await agent.form("fill", {
          profile: writeProfile(world),
          values: kit.values,
          allow_submit: true,
        });
        const unsettled = answer.field_outcomes.filter(({ committed }) => !committed);
        assert.deepEqual(
          [unsettled, answer.gate.blockers, answer.unused_values, answer.submit.result],
          [[], [], undefined, "sent"],
        );
        assert.deepEqual(await received(), kit.expected);
      });
  },
  { env: withUploads },
);
