// Records every frame that a page draws, from what reaches its canvas.

/** Runs in the page. */
async function roll() {
  const { Stage } = await import("/play/stage.js");
  const { draw } = Stage.prototype;
  window.film = [];
  Stage.prototype.draw = function (frame, ...rest) {
    const { ctx, camera } = this;
    const words = [];
    ctx.fillText = (text, x, y) => {
      if (x >= 0 && x < innerWidth && y >= 0 && y < innerHeight) words.push(text);
      CanvasRenderingContext2D.prototype.fillText.call(ctx, text, x, y);
    };
    draw.call(this, frame, ...rest);

    /** Whether there is any of the game's green floor about this many metres east of the screen's middle. */
    const floorAt = (metres) => {
      const { data } = ctx.getImageData(Math.round(camera.width / 2 + (metres - 1) * camera.scale), 0, 2 * camera.scale, camera.height);
      return data.some((green, i) => i % 4 === 1 && green > 60 && green > data[i - 1] * 1.4 && green > data[i + 1] * 1.4);
    };
    window.film.push({
      bubble: frame?.here.bubble,
      words,
      avatars: frame?.avatars.length,
      floor: [-3, 3].every(floorAt),
      vista: floorAt(8),
      // A starved machine can make the link doubtful, which covers nothing.
      covered: Boolean(document.querySelector(".screen:not([hidden])")) || !/^(Reconnecting…)?$/.test(document.querySelector("#banner").textContent),
      banner: document.querySelector("#arrival").textContent,
      camera: camera.left / camera.scale,
      me: frame?.me?.x,
    });
  };
}

/** Starts recording. */
export async function film({ page }) {
  await page.evaluate(roll);
  const until = (passes, value) => page.waitForFunction(passes, value, { polling: 50 });
  return {
    frames: () => page.evaluate(() => window.film),
    /** Waits for a frame with some words. */
    shows: (text) => until((text) => window.film.at(-1)?.words.includes(text), text),
    /** Waits until the player is this far east of the lane's west end, and sees floor well beyond. */
    seesOnFrom: (metres) => until((metres) => window.film.at(-1)?.me > metres && window.film.at(-1).vista, metres),
  };
}
