// The page of `gputwin profile --format html`: reads the report that is embedded in it, and lays out the views.
import { basisKey } from "../views/basis";
import { fill, html, note, picker } from "../views/dom";
import { adviceView, baselineView } from "../views/findings";
import { plural } from "../views/format";
import { launchView, section } from "../views/launch";
import type { Advice, Device, Launch, Report } from "../views/report";
import "../views/theme.css";
import "../views/views.css";
import "./page.css";

function themePicker(): HTMLElement {
  const themes = ["system", "light", "dark"];
  return picker("Theme", themes, (index) => (document.documentElement.dataset.theme = themes[index])).element;
}

function launchName({ kernel, threads, launch_count }: Launch, index: number): string {
  const size = launch_count > 1 ? plural(launch_count, "launch", "launches") : plural(threads, "thread");
  return `${index + 1}. ${kernel} (${size})`;
}

/** The advice, then one launch at a time, starting with the busiest kernel. */
function launchBrowser(report: Report, device: Device): HTMLElement[] {
  const { launches } = report;
  const shown = html("div");
  const key = html("footer");
  const show = (index: number) => {
    const launch = launches[index];
    if (!launch) return undefined;
    const view = launchView(launch, device, report.sources);
    list.select.selectedIndex = index;
    fill(shown, [view.element]);
    fill(key, [basisKey(shown), note("Nothing on this page was measured on a GPU.")]);
    return view;
  };
  const list = picker("Launch", launches.map(launchName), show);
  const follow = ({ kernel, file, line }: Advice) => {
    const ran = (launch: Launch) => !line || launch.lines.some((each) => each.file === file && each.line === line);
    const view = show(launches.findIndex((launch) => launch.kernel === kernel && ran(launch)));
    if (file && line) view?.reveal(file, line);
    else list.select.focus();
  };
  show(
    Math.max(
      launches.findIndex(({ kernel }) => kernel === report.kernels[0]?.kernel),
      0,
    ),
  );
  return [section("Worth fixing", null, adviceView(report.advice, follow)), list.element, shown, key];
}

function page(report: Report): HTMLElement {
  const { device, launches, kernels, baseline, incomplete, program_exit_status: status } = report;
  const subject = kernels.length > 1 ? plural(kernels.length, "kernel") : (kernels[0]?.kernel ?? "No kernel");
  document.title = `${subject} · gputwin profile`;
  const warn = (text: string) => html("p", { class: "warning", role: "alert" }, text);
  const title = html("div", {}, note("gputwin profile", device && ` · ${device.name}`), html("h1", {}, subject));
  return html(
    "main",
    {},
    html("header", {}, title, themePicker()),
    incomplete && warn(`This profile is incomplete: ${incomplete}`),
    !incomplete && !!status && warn(`The program exited with status ${status}.`),
    baseline && section("Baseline", null, baselineView(baseline)),
    device && launches.length > 0 ? launchBrowser(report, device) : note("No launch was profiled."),
  );
}

document.body.append(page(JSON.parse(document.getElementById("report")?.textContent ?? "") as Report));
