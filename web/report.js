// Lays out the report: the answer, then warnings, figures, and how the run was made.
"use strict";

/** @param {HTMLElement} page @param {ReportData} report */
function showReport(page, report) {
  const { model, task, status, performance, provenance, state_hash } = report.summary;
  document.title = `${report.title} · Vivace`;
  page.append(
    element("p", { className: "eyebrow" }, ["Vivace", model, task, status].join(" · ")),
    element("h1", {}, report.title),
    element("p", { className: "answer" }, report.answer),
    factsOf(report.facts),
    warningsOf(report.summary.warnings),
  );
  for (const figure of report.figures) addFigure(page, figure);

  /** @type {Record<string, number | string | null>} */
  const run = { ...performance, state_hash };
  const rows = Object.entries(run).map(([name, value]) => [
    name.replaceAll("_", " "),
    typeof value === "number" ? value.toLocaleString("en-US") : String(value ?? "none"),
  ]);
  page.append(
    element("details", {}, element("summary", {}, "The run"), tableOf([], rows)),
    element("details", {}, element("summary", {}, model === "study" ? "The study" : "The case, with every default"), element("pre", {}, report.case)),
    element("footer", {}, `Vivace ${provenance.version} (${provenance.commit}). Research software, not a medical device.`),
  );
}

showReport(/** @type {HTMLElement} */ (document.querySelector("main")), JSON.parse(document.getElementById("data")?.textContent ?? ""));
