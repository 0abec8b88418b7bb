// Uses the studio by keyboard, and has axe check each page in light and in dark.
const assert = require("node:assert/strict");
const path = require("node:path");
const { source: axe } = require("axe-core");
const { chromium } = require("playwright-core");

const [executablePath, address, shots] = process.argv.slice(2);

async function drive(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const see = (text) => page.getByText(text).first().waitFor();
  const press = (role, name) => page.getByRole(role, { name, exact: true }).first().press("Enter");
  const check = async (name) => {
    await page.evaluate(axe);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: path.join(shots, `${name}-${colorScheme}.png`) });
      const { violations } = await page.evaluate("axe.run()");
      assert.deepEqual(violations.map((v) => `${name}, ${colorScheme}: ${v.id} ${v.nodes[0].html}`), []);
    }
  };

  await page.goto(address);
  await page.getByLabel("Task").fill("Export orders as CSV");
  assert(!page.url().includes("token"));
  await press("button", "Start");
  await see("clarify is done. Go on?");
  await page.getByLabel("Message").fill("Keep it to plain sh");
  await page.getByLabel("Message").press("Enter");
  await see("Queued for all");
  await press("button", "Approve");

  await see("adversarial-review was denied.");
  await see('+while read -r id name; do echo "$id,$name"');
  await see("Delivered to alpha, beta");
  await page.getByLabel("Note for the next unit").fill("Quote every name.");
  await page.evaluate("scrollTo(0, 0)");
  await check("gate");
  await page.locator("summary", { hasText: /^design$/ }).press("Enter");
  await see("<img src=x onerror");
  await press("button", "Send back");
  await see("adversarial-review is done. Go on?");
  await press("button", "Approve");
  await see("The run completed.");
  const download = page.waitForEvent("download");
  await press("button", "Export evidence");
  assert.match((await download).suggestedFilename(), /-evidence\.json$/);

  await press("link", "Ledger");
  await see("other/coin.md: 1 of 1");
  await check("ledger");
  await press("link", "coin");
  await see("Intact. Signed by");
  await page.locator("summary", { hasText: "step-1.stdout.log" }).first().press("Enter");
  await page.locator("details pre", { hasText: "<img src=x onerror" }).waitFor();
  await check("evidence");

  await press("link", "Waiting for you");
  for (const text of ["Approvals (1)", "The greeting has changed", "The apology sounds sincere"]) await see(text);
  await check("waiting");
  await press("link", "Tasks");
  await see("Research an assumption: iconv");

  assert.equal(await page.evaluate("window.ran"), undefined);
  assert.deepEqual(errors, []);
}

(async () => {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(180000);
  try {
    await drive(page);
  } catch (error) {
    console.error(error, await page.locator("body").innerText());
    process.exitCode = 1;
  } finally {
    await browser.close();
  }
})();
