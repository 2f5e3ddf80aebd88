// The calls of src/web/surface.cpp, on a canvas. Typed arrays are views of the core's memory, valid only in the call.
import type { Order } from "../protocol";

const fontOf = (size: number) =>
  `${size}px system-ui, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif`;

/** One for each kind of picture: a new canvas has to find its fonts again. */
const canvases = new Map<string, OffscreenCanvas>();
/** A frame measures much the same words as the one before. */
const widths = new Map<string, number>();
const mostWidths = 5000;

export class Surface {
  readonly width: number;
  readonly height: number;
  readonly dark: boolean;
  readonly canvas: OffscreenCanvas;
  private readonly context: OffscreenCanvasRenderingContext2D;
  private readonly isThumbnail: boolean;
  private fontSize = 0;

  constructor({ picture, width, height, scale, dark }: Order) {
    this.isThumbnail = picture.kind === "example";
    this.width = width;
    this.height = height;
    this.dark = dark;
    this.canvas = canvases.get(picture.kind) ?? new OffscreenCanvas(1, 1);
    canvases.set(picture.kind, this.canvas);
    // Setting its size also resets it.
    this.canvas.width = Math.round(width * scale);
    this.canvas.height = Math.round(height * scale);
    this.context = this.canvas.getContext("2d")!;
    this.context.scale(this.canvas.width / width, this.canvas.height / height);
    this.context.lineJoin = "round";
    this.context.imageSmoothingEnabled = false;
    this.context.save();
  }

  setFill(color: string) {
    this.context.fillStyle = color;
  }

  setPen(color: string, width: number, dashes: Float64Array) {
    this.context.strokeStyle = color;
    this.context.lineWidth = width;
    this.context.setLineDash(Array.from(dashes, (length) => length * width));
  }

  fillRect(x: number, y: number, width: number, height: number) {
    this.context.fillRect(x, y, width, height);
  }

  fillPath(outlines: Float64Array[]) {
    this.context.beginPath();
    for (const outline of outlines) this.trace(outline, outline.length / 2);
    this.context.fill("evenodd");
  }

  strokeLines(coordinates: Float64Array, pointsInEach: number) {
    this.context.beginPath();
    this.trace(coordinates, pointsInEach);
    this.context.stroke();
  }

  drawCircles(circles: Float64Array, filled: boolean, edged: boolean) {
    for (let i = 0; i < circles.length; i += 3) {
      this.context.beginPath();
      this.context.arc(circles[i], circles[i + 1], Math.abs(circles[i + 2]), 0, 2 * Math.PI);
      if (filled) this.context.fill();
      if (edged) this.context.stroke();
    }
  }

  drawImage(pixels: Uint8Array, columns: number, x: number, y: number, width: number, height: number) {
    if (pixels.length === 0) return;
    const image = new ImageData(new Uint8ClampedArray(pixels), columns);
    const source = new OffscreenCanvas(image.width, image.height);
    source.getContext("2d")!.putImageData(image, 0, 0);
    this.context.drawImage(source, x, y, width, height);
  }

  drawText(text: string, x: number, y: number, size: number, upward: boolean) {
    if (this.isThumbnail) return; // it would be too small to read
    this.useFont(size);
    if (!upward) return this.context.fillText(text, x, y);
    this.context.save();
    this.context.transform(0, -1, 1, 0, x, y);
    this.context.fillText(text, 0, 0);
    this.context.restore();
  }

  textWidth(text: string, size: number) {
    const key = `${size} ${text}`;
    if (!widths.has(key)) {
      if (widths.size >= mostWidths) widths.clear();
      this.useFont(size);
      widths.set(key, this.context.measureText(text).width);
    }
    return widths.get(key)!;
  }

  unclip() {
    this.context.restore();
    this.context.save();
    this.fontSize = 0;
  }

  clip(x: number, y: number, width: number, height: number) {
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.context.clip();
  }

  private useFont(size: number) {
    if (size !== this.fontSize) this.context.font = fontOf(size);
    this.fontSize = size;
  }

  private trace(coordinates: Float64Array, pointsInEach: number) {
    for (let i = 0; i < coordinates.length; i += 2) {
      if (i % (2 * pointsInEach) === 0) this.context.moveTo(coordinates[i], coordinates[i + 1]);
      else this.context.lineTo(coordinates[i], coordinates[i + 1]);
    }
  }
}
