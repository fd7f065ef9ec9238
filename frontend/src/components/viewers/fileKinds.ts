const MB = 1 << 20;

/** `maxBytes` limits the kinds that are read into memory whole. */
export const FILE_KINDS = {
  page: { extensions: "html htm xhtml svg", hasSource: true, maxBytes: undefined },
  markdown: { extensions: "md markdown", hasSource: true, maxBytes: 5 * MB },
  image: { extensions: "png jpg jpeg gif webp avif bmp ico", hasSource: false, maxBytes: undefined },
  audio: { extensions: "mp3 wav ogg oga opus m4a aac flac", hasSource: false, maxBytes: undefined },
  video: { extensions: "mp4 m4v webm mov ogv", hasSource: false, maxBytes: undefined },
  pdf: { extensions: "pdf", hasSource: false, maxBytes: 100 * MB },
  delimited: { extensions: "csv tsv", hasSource: true, maxBytes: 50 * MB },
  spreadsheet: { extensions: "xlsx xlsm", hasSource: false, maxBytes: 20 * MB },
  word: { extensions: "docx", hasSource: false, maxBytes: 20 * MB },
  text: { extensions: "", hasSource: false, maxBytes: 5 * MB },
} as const;

export type FileKind = keyof typeof FILE_KINDS;

export function kindOf(path: string): FileKind {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase();
  const kinds = Object.keys(FILE_KINDS) as FileKind[];
  return kinds.find((kind) => extension && FILE_KINDS[kind].extensions.split(" ").includes(extension)) ?? "text";
}
