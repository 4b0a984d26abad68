import { fileLimits } from "../../../shared/api/files/limits.ts";

/** Re-encodes an image that exceeds `fileLimits.modelImage` as a smaller JPEG. Returns any other file unchanged. */
export async function downscaleImageForModels(file: File): Promise<File> {
  // An image that cannot be decoded is returned unchanged, so that the server reports the error.
  const bitmap = /^image\/(png|jpeg|webp)$/.test(file.type) && (await createImageBitmap(file).catch(() => undefined));
  if (!bitmap) return file;
  const { width, height } = bitmap;
  const { bytes: maxBytes, sidePixels: maxSidePixels, shrunkPixels: targetPixelCount } = fileLimits.modelImage;
  const isWithinLimits = file.size <= maxBytes && Math.max(width, height) <= maxSidePixels;
  const scale = Math.min(1, maxSidePixels / Math.max(width, height), Math.sqrt(targetPixelCount / (width * height)));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const context = isWithinLimits ? null : canvas.getContext("2d");
  if (context) {
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  }
  bitmap.close();
  if (!context) return file;
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  return new File([jpeg], file.name.replace(/(\.\w+)?$/, ".jpg"), { type: jpeg.type });
}
