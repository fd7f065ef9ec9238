import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { fetchBytes, type ViewedFile } from "./folderFiles";

/** Loads something for a file, and again when the file changes. The earlier result stays on screen meanwhile. */
export function useForFile<T>(file: ViewedFile, load: (signal: AbortSignal) => Promise<T>): UseQueryResult<T> {
  return useQuery({
    queryKey: ["file-content", useId(), file],
    queryFn: ({ signal }) => load(signal),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
}

export function useContent<T>(
  file: ViewedFile,
  read: (bytes: ArrayBuffer, signal: AbortSignal) => T | Promise<T>,
): UseQueryResult<T> {
  return useForFile(file, async (signal) => read(await fetchBytes(file, signal), signal));
}
