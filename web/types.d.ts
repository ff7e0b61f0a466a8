// The data that engine/figures.cpp and engine/report.cpp write.

type Values = (number | null)[];
interface Axis { label: string; logarithmic: boolean }
interface Curve { name: string; style: "line" | "dashes" | "steps" | "points" | "bars"; x: Values; y: Values; low: Values; high: Values }
interface Layer { label: string; frames: { label: string; values: Values }[] }

interface PlotData { kind: "plot"; x: Axis; y: Axis; equal_axes: boolean; curves: Curve[]; marks: { x: number; label: string }[] }
interface HeatmapData { kind: "heatmap"; x: Axis; y: Axis; equal_axes: boolean; xs: number[]; ys: number[]; layers: Layer[] }
interface SceneData { kind: "scene"; unit: string; points: number[]; bounds?: number[]; triangles: number[]; layers: Layer[] }
interface SectionData { kind: "section"; x: Axis; y: Axis; frames: { x: number[]; y: number[]; radius: number[] }[]; groups: string[]; layers: Layer[] }
interface TableData { kind: "table"; columns: string[]; rows: string[][] }
type FigureData = (PlotData | HeatmapData | SceneData | SectionData | TableData) & { title: string; caption: string };

interface ReportData {
  title: string;
  answer: string;
  facts: { label: string; value: string }[];
  figures: FigureData[];
  case: string;
  summary: {
    model: string; task: string; status: string; warnings: string[]; state_hash: string | null;
    performance: Record<string, number | string>;
    provenance: { version: string; commit: string };
  };
}

declare const Plotly: {
  react(place: HTMLElement, traces: object[], layout: object, config: object): Promise<void>;
  purge(place: Element): void;
  downloadImage(place: Element, options: object): Promise<string>;
};
