// The Monaco editor as a controlled React component, with clickable wikilinks.

import { type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { MONO_FONT } from "~/lib/colours";
import { usePreferences } from "~/lib/preferences";
import { WIKILINK, WikilinkContext, wikilinkPath } from "~/lib/wikilinks";
import "./editor.css";
import { languageOf, monaco } from "./monaco";

interface Props {
  path: string;
  text: string;
  /** The line to put the cursor on. */
  line?: number;
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
}

export default function CodeEditor({ path, text, line, onChange }: Props): ReactNode {
  const containerRef = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<monaco.editor.IStandaloneCodeEditor>();
  const { editorFontSize, editorWordWrap, editorMinimap } = usePreferences();
  const wiki = use(WikilinkContext);
  // Texts passed to `onChange` that may not have come back as `text` yet. Writing one of them back would undo newer
  // typing.
  const emittedTexts = useRef(new Set<string>());

  const linksIn = useEffectEvent((model: monaco.editor.ITextModel | null) => {
    if (!wiki || !model) return [];
    return [...model.getValue().matchAll(WIKILINK)].flatMap(({ 0: whole, 1: target = "", index }) => {
      const linkedPath = wikilinkPath(wiki, target);
      if (linkedPath === undefined) return [];
      const range = monaco.Range.fromPositions(model.getPositionAt(index), model.getPositionAt(index + whole.length));
      return [{ linkedPath, range }];
    });
  });

  const openClickedLink = useEffectEvent(({ event, target: { position } }: monaco.editor.IEditorMouseEvent) => {
    const link = position && linksIn(editor?.getModel() ?? null).find(({ range }) => range.containsPosition(position));
    if (link?.linkedPath && (event.ctrlKey || event.metaKey)) wiki?.open(link.linkedPath);
  });

  const emitChange = useEffectEvent((typed: string) => {
    if (typed === text && emittedTexts.current.size === 0) return;
    emittedTexts.current.add(typed);
    onChange?.(typed);
  });

  const create = useEffectEvent((parent: HTMLElement) =>
    monaco.editor.create(parent, {
      value: text,
      language: languageOf(path),
      ariaLabel: path,
      readOnly: !onChange,
      fontFamily: MONO_FONT,
      automaticLayout: true,
      scrollBeyondLastLine: false,
      editContext: false,

      padding: { top: 8 },
    }),
  );

  useEffect(() => {
    if (!containerRef.current) return;
    const instance = create(containerRef.current);
    instance.getModel()?.setEOL(monaco.editor.EndOfLineSequence.LF);
    instance.onDidChangeModelContent(({ isFlush }) => {
      if (!isFlush) emitChange(instance.getValue());
    });
    instance.onMouseDown((click) => openClickedLink(click));
    setEditor(instance);
    return () => instance.dispose();
  }, []);

  useEffect(() => {
    if (editor?.getValue() === text) emittedTexts.current.clear();
    else if (!emittedTexts.current.has(text)) editor?.setValue(text);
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
      linksIn(editor.getModel()).map(({ range, linkedPath }) => ({
        range,
        options: { inlineClassName: linkedPath ? "wikilink" : "wikilink broken" },
      })),
    );
    return () => marks.clear();
  }, [editor, wiki]);

  return (
    <div className="relative min-h-40 flex-1">
      <div ref={containerRef} className="absolute inset-0" />
    </div>
  );
}
