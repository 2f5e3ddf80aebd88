// A canvas of the page, which shows what a worker has painted for it.
import type { Order, Painting, Picture } from "./protocol";
import { isDark } from "./theme";

export class Easel {
  /** Whether it shows something other than its present order. */
  stale = true;
  /** Enlarges its text and lines: the style sheet's `--zoom`. */
  zoom = 1;
  private width = 0;
  private height = 0;
  private readonly context: ImageBitmapRenderingContext;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly picture: () => Picture,
    resized?: () => void,
  ) {
    canvas.ariaBusy = "true";
    this.context = canvas.getContext("bitmaprenderer")!;
    new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.round(contentRect.width);
      this.height = Math.round(contentRect.height);
      this.zoom = Number(getComputedStyle(canvas).getPropertyValue("--zoom")) || 1;
      this.stale = true;
      resized?.();
    }).observe(canvas);
  }

  get visible() {
    return this.width > 0 && this.height > 0;
  }

  order(): Order {
    const { zoom } = this;
    const [width, height, scale] = [
      this.width / zoom,
      this.height / zoom,
      Math.min(devicePixelRatio, 3) * zoom,
    ];
    return { picture: this.picture(), width, height, scale, dark: isDark() };
  }

  show({ bitmap, words }: Painting) {
    if (this.canvas.width !== bitmap.width) this.canvas.width = bitmap.width;
    if (this.canvas.height !== bitmap.height) this.canvas.height = bitmap.height;
    this.context.transferFromImageBitmap(bitmap);
    if (words) this.canvas.ariaLabel = words;
    this.canvas.ariaBusy = "false";
  }
}
