// Scaling pictures down in the browser.

/** Shrinks a picture to `side` pixels, then lowers its JPEG quality until it fits in `limit` bytes. */
export async function scaleImage(picture: Blob, side: number, limit = Number.POSITIVE_INFINITY): Promise<Blob> {
  const bitmap = await createImageBitmap(picture);
  const scale = Math.min(1, side / Math.max(bitmap.width, bitmap.height));
  if (scale === 1 && picture.size <= limit) return picture;

  const canvas = new OffscreenCanvas(
    Math.max(1, Math.round(bitmap.width * scale)),
    Math.max(1, Math.round(bitmap.height * scale)),
  );

  const context = canvas.getContext("2d");
  if (!context) return picture;
  // JPEG would turn what is transparent black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  let result = picture;
  for (const quality of [0.9, 0.75, 0.6, 0.4, 0.2]) {
    result = await canvas.convertToBlob({ type: "image/jpeg", quality });
    if (result.size <= limit) break;
  }
  return result;
}

export function asDataUrl(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Whether a model accepts this media type as an image. */
export function isPicture(type: string): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(type);
}
