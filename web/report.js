// Lays out the report: the answer, then warnings, figures, and how the run was made.
"use strict";

/** @param {HTMLElement} page @param {ReportData} report */
function showReport(page, report) {
  const { model, task, status, warnings, performance, provenance, state_hash } = report.summary;
  document.title = `${report.title} · Vivace`;
  page.append(
    element("p", { className: "eyebrow" }, ["Vivace", model, task, status].join(" · ")),
    element("h1", {}, report.title),
    element("p", { className: "answer" }, report.answer),
    element("dl", { className: "facts" }, ...report.facts.map(({ label, value }) => element("div", {}, element("dt", {}, label), element("dd", {}, value)))),
  );
  if (warnings.length > 0) {
    const list = element("ul", {}, ...warnings.map((warning) => element("li", {}, warning)));
    page.append(element("section", { className: "warnings" }, element("h2", {}, "Warnings"), list));
  }
  for (const figure of report.figures) addFigure(page, figure);

  /** @type {Record<string, number | string | null>} */
  const run = { ...performance, state_hash };
  const rows = Object.entries(run).map(([name, value]) => [
    name.replaceAll("_", " "),
    typeof value === "number" ? value.toLocaleString("en-US") : String(value ?? "none"),
  ]);
  page.append(
    element("details", {}, element("summary", {}, "The run"), tableOf([], rows)),
    element("details", {}, element("summary", {}, "The case, with every default"), element("pre", {}, report.case)),
    element("footer", {}, `Vivace ${provenance.version} (${provenance.commit}). Research software, not a medical device.`),
  );
}

showReport(/** @type {HTMLElement} */ (document.querySelector("main")), JSON.parse(document.getElementById("data")?.textContent ?? ""));
