// A colour for each label. Neighbours in the list lie far apart on the colour wheel.

export const hueOf = (labels, label) => ({ "--hue": (210 + 137.5 * Math.max(labels.indexOf(label), 0)) % 360 });
