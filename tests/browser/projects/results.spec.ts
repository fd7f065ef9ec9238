import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pane, runTurn, shell, test } from "../support/projectChat";
import { button, composer, expect, expectAccessible, replies } from "../support/studio";

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="80"><circle cx="40" cy="40" r="30"/></svg>';
const OFFICE = "http://schemas.openxmlformats.org";

const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R
  /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 18 Tf 20 150 Td (Spring tides) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

const WORD = {
  "word/document.xml": `<w:document xmlns:w="${OFFICE}/wordprocessingml/2006/main"><w:body>
    <w:p><w:r><w:t>Dear harbour master</w:t></w:r></w:p></w:body></w:document>`,
};

const SPREADSHEET = {
  "xl/workbook.xml": `<workbook xmlns:r="${OFFICE}/officeDocument/2006/relationships">
    <sheets><sheet name="Levels" sheetId="1" r:id="a"/></sheets></workbook>`,
  "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"
    Type="${OFFICE}/officeDocument/2006/relationships/worksheet"/></Relationships>`,
  "xl/worksheets/sheet1.xml": `<worksheet><sheetData>
    <row r="1"><c r="A1" t="inlineStr"><is><t>Level</t></is></c></row>
    ${Array.from({ length: 20_000 }, (_, at) => `<row r="${at + 2}"><c r="A${at + 2}"><v>${at}.5</v></c></row>`).join("")}
    </sheetData></worksheet>`,
};

function writeZip(archive: string, files: Record<string, string>) {
  const cwd = mkdtempSync(join(tmpdir(), "zip-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  execFileSync("python3", ["-m", "zipfile", "-c", archive, "."], { cwd });
  rmSync(cwd, { recursive: true });
}

/** A second of silence. */
function wave() {
  const header = "52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000";
  return Buffer.concat([Buffer.from(header, "hex"), Buffer.alloc(8000, 128)]);
}

test("a page that a reply names opens with its assets, and refreshes as the agent writes", async ({ page, chat }) => {
  chat.write("site/index.html", '<html lang="en"><title>Tides</title><h1></h1><script src="app.js"></script>');
  chat.write("site/app.js", "document.querySelector('h1').textContent = 'Low tide'");
  await chat.open({ STUDIO_BASE_PATH: "/studio" });

  await composer(page).pressSequentially("See @indx");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText(["@site/index.html"]);
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("See @site/index.html ");

  await runTurn(page, "[[say Open `site/index.html:1`, not `site/gone.html` or `useState`.]]");
  await expect(replies(page).getByRole("button")).toHaveText(["site/index.html:1"]);
  await replies(page).getByRole("button").click();
  const frame = pane(page).locator("iframe").contentFrame();
  await expect(frame.getByRole("heading")).toHaveText("Low tide");
  await runTurn(page, shell("sed -i s/Low/High/ site/app.js"));
  await expect(frame.getByRole("heading")).toHaveText("High tide");

  await runTurn(page, `[[tool read_file {"path": "${chat.folder}/site/app.js"}]]`);
  await page.getByRole("article").last().locator("summary").click();
  await button(page, `${chat.folder}/site/app.js`).click();
  await expect(pane(page)).toContainText("'High tide'");
  await button(pane(page), "site").click();
  const download = page.waitForEvent("download");
  await button(page, "Download this folder as a ZIP file").click();
  expect((await download).suggestedFilename()).toBe("site.zip");
});

test("a previewed page cannot read Studio", async ({ browser, page: first, chat, studio }) => {
  await chat.open();
  const attempts = `const tell = (name, attempt) => Promise.resolve().then(attempt)
      .then(() => "read", () => "refused").then((outcome) => document.body.append(name + " " + outcome + ". "));
    tell("API", () => fetch("${studio.url}/api/sessions").then((reply) => reply.text()));
    tell("Page", () => parent.document.title);
    tell("Storage", () => localStorage.length);`;
  chat.write("probe.html", `<body><script>${attempts}</script>`);
  // The fixture's own context fails a test on any violation of a policy, which is what this one expects.
  const page = await browser.newPage();
  await page.goto(first.url());
  await button(page, "Changes and files").click();
  await pane(page).getByRole("button", { name: "probe.html" }).click();
  const body = pane(page).locator("iframe").contentFrame().locator("body");
  for (const name of ["API", "Page", "Storage"]) await expect(body).toContainText(`${name} refused.`);
  await page.close();
});

test("documents, tables and media open as what they are", async ({ page, chat }) => {
  chat.write("out/chart.svg", SVG);
  chat.write("out/notes.md", "# Findings\n\n![The chart](chart.svg)");
  chat.write("out/levels.csv", Buffer.from("\ufeff港口;level\r\nOslo;1,5\r\n", "utf16le"));
  chat.write("out/report.pdf", PDF);
  chat.write("out/bell.wav", wave());
  chat.write("out/broken.xlsx", "not a spreadsheet");
  writeZip(join(chat.folder, "out/letter.docx"), WORD);
  writeZip(join(chat.folder, "out/levels.xlsx"), SPREADSHEET);
  await chat.open();
  await button(page, "Changes and files").click();
  const files = pane(page);

  const open = async (name: string) => {
    await button(files, "out").click();
    await files.getByRole("button", { name }).click();
  };

  await open("notes.md");
  await expect(files.getByRole("img", { name: "The chart" })).toHaveJSProperty("naturalWidth", 240);
  await open("levels.csv");
  await expect(files.getByRole("columnheader")).toHaveText(["港口", "level"]);
  await expectAccessible(page);
  chat.write("out/levels.csv", "port,level\nBergen,2\n");
  await expect(files.getByRole("cell", { name: "Bergen" })).toBeVisible();
  await open("report.pdf");
  await expect(files.getByText("Spring tides")).toBeVisible();
  await open("bell.wav");
  await expect(files.locator("audio")).toHaveJSProperty("duration", 1);
  await open("levels.xlsx");
  await expect(files).toContainText(/Only the first 5,000 rows.*Level.*0\.5/);
  await open("broken.xlsx");
  await expect(files).toContainText("It is damaged");
  await open("letter.docx");
  await expect(files.locator("iframe").contentFrame().getByText("Dear harbour master")).toBeVisible();
});
