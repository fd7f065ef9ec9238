import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { launchOptions } from "../support/chromium.js";
import { button, composer, expect, expectAccessible, say, test } from "../support/studio";

const FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, ...FAKE_MICROPHONE] } });

/** Silence, as 8-bit mono WAV. */
function wav(seconds: number) {
  const samples = Buffer.alloc(8000 * seconds, 128);
  const head = Buffer.from(
    "524946460000000057415645666d74201000000001000100401f0000401f0000010008006461746100000000",
    "hex",
  );
  head.writeUInt32LE(36 + samples.length, 4);
  head.writeUInt32LE(samples.length, 40);
  return Buffer.concat([head, samples]);
}

/** It fails the first recording. The second piece of speech is long enough to be stopped. */
async function startAudioServer() {
  const recordings: Buffer[] = [];
  const spoken: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url === "/v1/audio/speech") {
      spoken.push(JSON.parse(body.toString()).input);
      response.writeHead(200, { "content-type": "audio/wav" }).end(wav(spoken.length === 1 ? 0.1 : 60));
      return;
    }
    const isFirst = recordings.push(body) === 1;
    response.writeHead(isFirst ? 500 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(isFirst ? { error: { message: "Still loading" } } : { text: " High tide at noon." }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, recordings, spoken };
}

test("a message is dictated and a reply is read through a server, whose host is named", async ({ page, studio }) => {
  const { host, recordings, spoken } = await startAudioServer();
  await page.addInitScript(() => {
    const { start } = MediaRecorder.prototype;
    // Lets the test wait until something has been recorded.
    MediaRecorder.prototype.start = function () {
      this.addEventListener(
        "dataavailable",
        ({ data }) => data.size > 500 && document.body.setAttribute("data-recorded", ""),
      );
      start.call(this, 100);
    };
  });
  await page.goto(`${await studio.start()}/settings/voice`);
  await button(page.getByRole("region", { name: "Dictation" }), "Use a server").click();
  await page.getByLabel("Address").fill(`http://${host}/v1`);
  await page.getByRole("textbox", { name: "Model" }).fill("whisper-1");
  await button(page, "Save").click();
  await expect(page.getByText(`The recording goes through Studio to ${host}.`)).toBeVisible();
  await studio.api("voice/servers/speech", { url: `http://${host}/v1`, model: "tts-1", voice: "alloy" }, "PUT");
  await expect(page.getByText("tts-1 · alloy")).toBeVisible();
  await expectAccessible(page);

  await page.goto(`${studio.url}/chat/new`);
  await button(page, "Dictate").click();
  await expect(page.getByRole("status").filter({ hasText: "Listening" })).toContainText(host);
  await expect(page.locator("body[data-recorded]")).toBeAttached();
  await button(page, "Done").click();
  await expect(page.getByRole("alert")).toContainText("Still loading");
  await button(page, "Send the recording again").click();
  await expect(composer(page)).toHaveValue("High tide at noon.");
  expect(recordings[1]?.length).toBe(recordings[0]?.length);

  await say(page, `[[say # The **tide**\n\n\`\`\`sh\nsecret\n\`\`\`\n\n${"It rises. ".repeat(60)}]]`);
  await button(page, "Read aloud").click();
  const status = page.getByRole("status").filter({ hasText: "Reading aloud" });
  await expect(status).toContainText(host);
  await expect.poll(() => spoken.join(" ")).toBe(`The tide\n${"It rises. ".repeat(60).trim()}`);
  await button(page.getByRole("article"), "Stop reading").click();
  await expect(status).toHaveCount(0);
  await expect(page.getByText("Reading aloud failed")).toHaveCount(0);
});

test("the browser's own speech is used by default, and each obstacle is named", async ({ page, studio }) => {
  await page.goto(`${await studio.start()}/settings/voice`);
  const dictate = () => button(page, "Dictate").click();

  // The real services would call their makers.
  await page.evaluate(() => {
    const stub = (name: string, value: unknown) => Object.defineProperty(window, name, { value, configurable: true });
    stub("SpeechSynthesisUtterance", class {});
    stub("speechSynthesis", { getVoices: () => [{ lang: "en-US", localService: true }], speak() {}, cancel() {} });
    stub("webkitSpeechRecognition", undefined);
    stub(
      "SpeechRecognition",
      class {
        declare onresult: (event: object) => void;
        declare onend: () => void;
        start = () => setTimeout(() => this.onresult({ results: [[{ transcript: "low tide" }]] }));
        stop = () => this.onend();
      },
    );
  });
  await button(page, "Read aloud").click();
  await expect(page.getByText("The voice is local, so the text stays on this device.")).toBeVisible();
  await dictate();
  await expect(page.getByRole("status").filter({ hasText: "Listening" })).toContainText(
    "may send the audio to its maker",
  );
  await expect(page.getByText("low tide")).toBeVisible();
  await dictate();
  await expect(page.getByText("Heard: “low tide”")).toBeVisible();

  await page.evaluate(() => void Object.defineProperty(window, "SpeechRecognition", { value: undefined }));
  await dictate();
  await expect(page.getByRole("alert")).toContainText("This browser cannot recognise speech.");

  await studio.api(
    "voice/servers/dictation",
    { url: `http://${(await startAudioServer()).host}/v1`, model: "small" },
    "PUT",
  );
  await expect(button(page, "Change the server")).toBeVisible();
  await page.evaluate(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await dictate();
  await expect(page.getByRole("alert")).toContainText("The microphone was refused.");

  await page.evaluate(() => void Object.defineProperty(window, "isSecureContext", { value: false }));
  await dictate();
  await expect(page.getByRole("alert")).toContainText("only over HTTPS or on localhost");
});
