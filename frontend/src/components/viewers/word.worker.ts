import mammoth from "mammoth";
import { answerWith } from "./officeWorker";

answerWith(
  async (arrayBuffer) => (await mammoth.convertToHtml({ arrayBuffer }, { includeEmbeddedStyleMap: false })).value,
);
