// A client that speaks to the native host directly, to try what pillion's own server would never send.
import { EventEmitter, once } from "node:events";
import net from "node:net";
import os from "node:os";

export function frame(message) {
  const body = Buffer.from(typeof message === "string" ? message : JSON.stringify(message));
  return Buffer.concat([header(body.length), body]);
}

export function header(length) {
  const bytes = Buffer.alloc(4);
  bytes[`writeUInt32${os.endianness()}`](length);
  return bytes;
}

/** Calls `each` with the text of every frame that comes from `stream`. */
export function readFrames(stream, each) {
  let buffer = Buffer.alloc(0);
  stream.on("data", (data) => {
    buffer = Buffer.concat([buffer, data]);
    for (let end; buffer.length >= 4 && buffer.length >= (end = 4 + buffer[`readUInt32${os.endianness()}`]());) {
      each(buffer.subarray(4, end).toString());
      buffer = buffer.subarray(end);
    }
  });
}

export class RawClient {
  notices = [];
  #replies = new EventEmitter();
  #count = 0;

  static async connect(world, host) {
    const client = new RawClient();
    client.socket = net.connect(host.address).on("error", () => {});
    world.defer(() => client.socket.destroy());
    readFrames(client.socket, (text) => {
      const notice = JSON.parse(text);
      client.notices.push(notice);
      if (notice.reply) client.#replies.emit(`${notice.reply.id}`, notice.reply.result);
    });
    await once(client.socket, "connect");
    const hello = { key: `key ${Math.random()}`, name: "Raw client", stopped: false, paused: false };
    client.socket.write(frame({ hello }));
    return client;
  }

  async call(op) {
    const id = ++this.#count;
    this.socket.write(frame({ call: { id, op } }));
    return (await once(this.#replies, `${id}`, { signal: AbortSignal.timeout(20_000) }))[0];
  }

  cdp(tab, method, params = {}, session = undefined) {
    return this.call({ cdp: { tab, message: { method, params, session } } });
  }
}
