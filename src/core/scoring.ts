/** OPIC: what one of a page's links hands on. Scores are float32 at every step, as Nutch's are. */
export const linkShare = (pageScore: number, links: number, factor: number): number =>
  Math.fround(Math.fround(pageScore / links) * Math.fround(factor));

/** Scores are summed as float32, which must not overflow. */
export const MAX_SCORE = 1e30;
