// Lays out the report: the answer, then warnings, figures, and how the run was made.
"use strict";

/**
 * The text that an element holds as gzip in base64.
 * @param {string} id
 */
function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (letter) => letter.charCodeAt(0));
  // @ts-ignore: TypeScript knows this class only from version 5.1 on.
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** @param {HTMLElement} page @param {ReportData} report */
async function showReport(page, report) {
  const { model, task, status, performance, provenance, state_hash } = report.summary;
  document.title = `${report.title} · Vivace`;
  page.append(
    element("p", { className: "eyebrow" }, ["Vivace", model, task, status].join(" · ")),
    element("h1", {}, report.title),
    element("p", { className: "answer" }, report.answer),
    factsOf(report.facts),
    warningsOf(report.summary.warnings),
  );
  document.head.append(element("script", {}, await unpacked("plotly")));
  const pictures = JSON.parse(await unpacked("figures"));
  report.figures.forEach((figure, i) => addFigure(page, { ...figure, ...pictures[i] }));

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
