// A network or a plot, from the shapes that grader.render.pictures lays out in pixels.

#let pixel = 0.66pt

#let point((x, y)) = (x * pixel, y * pixel)

#let run((words, italic, level)) = {
  let body = if italic { math.equation(words.clusters().map(sign => [#symbol(sign)]).sum()) } else { words }
  if level == 0 { body } else if level > 0 { super(typographic: false, size: 0.72em, body) } else {
    sub(typographic: false, size: 0.72em, body)
  }
}

// Unlike `place`, this lets pictures share the layout of a layer.
#let overlaid(bodies) = stack(..bodies.map(box.with(width: 0pt, height: 0pt)))

#let moved((x, y), body) = move(dx: x * pixel, dy: y * pixel, body)

#let label((_, centre, runs, size, angle), fill) = {
  let words = text(size: size * pixel, fill: fill, runs.map(run).sum(default: []))
  let centred = move(dx: -150pt, dy: -15pt, box(width: 300pt, height: 30pt, align(center + horizon, words)))
  moved(centre, rotate(angle * 1deg, origin: top + left, centred))
}

// Shapes of one kind and one role.
#let layer(kind, shapes, paint) = {
  let ink(colour) = if colour != none { rgb(colour).transparentize((1 - paint.opacity) * 100%) }
  let fill = ink(paint.fill)
  let stroke = if paint.stroke != none {
    (paint: ink(paint.stroke), thickness: paint.width * pixel * 0.8, dash: if paint.dashed { "dashed" })
  }
  if kind == "Stroke" {
    let lines = shapes.map(((_, start, end)) => (curve.move(point(start)), curve.line(point(end))))
    return curve(stroke: stroke, ..lines.flatten())
  }
  overlaid(for it in shapes {
    if kind == "Polygon" {
      (polygon(fill: fill, stroke: stroke, ..it.last().map(point)),)
    } else if kind == "Circle" {
      let (_, (x, y), radius) = it
      (moved((x - radius, y - radius), circle(radius: radius * pixel, fill: fill, stroke: stroke)),)
    } else { (label(it, fill),) }
  })
}

#let picture(paints, it) = box(width: it.width * pixel, height: it.height * pixel, {
  set align(top + left)
  overlaid(it.layers.map(((kind, role, shapes)) => layer(kind, shapes, paints.at(role))))
})
