// A page as it prints.

import { execFileSync } from "node:child_process";

/** Gives the text of each sheet, with its white space folded, and what a QR reader finds on the first. */
export async function print(page, daemon) {
  const pdf = daemon.save("printout.pdf", await page.pdf({ format: "A4" }));
  const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
  const sheets = run("pdftotext", "-raw", pdf, "-")
    .split("\f")
    .map((sheet) => sheet.replace(/\s+/g, " "));
  const scan = () => {
    run("pdftoppm", "-png", "-r", "150", "-singlefile", pdf, pdf);
    return run("zbarimg", "--raw", "--quiet", "--nodbus", `${pdf}.png`).trim();
  };
  return { sheets, text: sheets.join(" "), scan };
}
