import { type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { MONO } from "~/lib/colours";
import { usePreferences } from "~/lib/preferences";
import { pathOf, WIKILINK, WikilinkContext } from "~/lib/wikilinks";
import "./editor.css";
import { languageOf, monaco } from "./monaco";

interface Props {
  path: string;
  text: string;
  /** To put the cursor on. */
  line?: number;
  onChange: (text: string) => void;
}

export default function CodeEditor({ path, text, line, onChange }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<monaco.editor.IStandaloneCodeEditor>();
  const [{ editorFontSize, editorWordWrap, editorMinimap }, wiki] = [usePreferences(), use(WikilinkContext)];
  // The last that the editor itself has told of. It may be further on than `text`.
  const own = useRef(new Set<string>());

  const linksIn = useEffectEvent((model: monaco.editor.ITextModel | null) =>
    [...(wiki && model ? model.getValue().matchAll(WIKILINK) : [])].flatMap(({ 0: whole, 1: target = "", index }) => {
      const meant = wiki && pathOf(wiki, target);
      if (!model || meant === undefined) return [];
      return [
        {
          meant,
          range: monaco.Range.fromPositions(model.getPositionAt(index), model.getPositionAt(index + whole.length)),
        },
      ];
    }),
  );
  const follow = useEffectEvent(({ event, target: { position } }: monaco.editor.IEditorMouseEvent) => {
    const link = position && linksIn(editor?.getModel() ?? null).find(({ range }) => range.containsPosition(position));
    if (link?.meant && (event.ctrlKey || event.metaKey)) wiki?.open(link.meant);
  });
  const tell = useEffectEvent((typed: string) => {
    if (typed === text && own.current.size === 0) return;
    own.current.add(typed);
    onChange(typed);
  });
  const create = useEffectEvent((parent: HTMLElement) =>
    monaco.editor.create(parent, {
      value: text,
      language: languageOf(path),
      ariaLabel: path,
      fontFamily: MONO,
      automaticLayout: true,
      scrollBeyondLastLine: false,
      editContext: false,

      padding: { top: 8 },
    }),
  );

  useEffect(() => {
    if (!frame.current) return;
    const made = create(frame.current);
    made.getModel()?.setEOL(monaco.editor.EndOfLineSequence.LF);
    made.onDidChangeModelContent(({ isFlush }) => isFlush || tell(made.getValue()));
    made.onMouseDown((click) => follow(click));
    setEditor(made);
    return () => made.dispose();
  }, []);
  useEffect(() => {
    if (editor?.getValue() === text) own.current.clear();
    else if (!own.current.has(text)) editor?.setValue(text);
  }, [editor, text]);
  useEffect(() => {
    editor?.updateOptions({
      fontSize: editorFontSize,
      wordWrap: editorWordWrap ? "on" : "off",
      minimap: { enabled: editorMinimap },
    });
  }, [editor, editorFontSize, editorWordWrap, editorMinimap]);
  useEffect(() => {
    if (!editor || !line) return;
    editor.setPosition({ lineNumber: line, column: 1 });
    editor.revealLineInCenter(line);
    editor.focus();
  }, [editor, line]);
  useEffect(() => {
    if (!editor || !wiki) return;
    const marks = editor.createDecorationsCollection(
      linksIn(editor.getModel()).map(({ range, meant }) => ({
        range,
        options: { inlineClassName: meant ? "wikilink" : "wikilink broken" },
      })),
    );
    return () => marks.clear();
  }, [editor, wiki]);

  return (
    <div className="relative min-h-40 flex-1">
      <div ref={frame} className="absolute inset-0" />
    </div>
  );
}
