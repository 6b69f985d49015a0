"use strict";

const formatNumber = (value) =>
  typeof value === "number"
    ? value.toLocaleString("en-US", Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 })
    : value;

for (const element of document.querySelectorAll(".chart")) {
  element.style.height = element.dataset.height + "px";
  const option = JSON.parse(element.dataset.option);
  const chart = echarts.init(element, null, { renderer: "svg" });
  chart.setOption({
    animation: false,
    color: ["#2166ac", "#e08214", "#1b9e77", "#b2182b", "#7570b3", "#a6761d", "#e7298a", "#66a61e"],
    textStyle: { fontFamily: "system-ui, sans-serif" },
    legend: { show: option.series.length > 1, type: "scroll", top: 0 },
    ...option,
    grid: { left: 40, right: 40, top: 36, bottom: 30, containLabel: true, ...option.grid },
    // Rich text is drawn, not parsed as HTML, so a label stays text.
    tooltip: { valueFormatter: formatNumber, ...option.tooltip, renderMode: "richText" },
  });
  window.addEventListener("resize", () => chart.resize());
}
