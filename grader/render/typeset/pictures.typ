// A network or a plot, from the shapes that grader.render.pictures lays out in pixels.

#let pixel = 0.66pt

#let point((x, y)) = (x * pixel, y * pixel)

#let run((words, italic, level)) = {
  let body = if italic { math.equation(words.clusters().map(sign => [#symbol(sign)]).sum()) } else { words }
  if level == 0 { body } else if level > 0 { super(typographic: false, size: 0.72em, body) } else {
    sub(typographic: false, size: 0.72em, body)
  }
}

#let shape(it, paint) = {
  let ink(colour) = if colour != none { rgb(colour).transparentize((1 - paint.opacity) * 100%) }
  let fill = ink(paint.fill)
  let stroke = if paint.stroke != none {
    (paint: ink(paint.stroke), thickness: paint.width * pixel * 0.8, dash: if paint.dashed { "dashed" })
  }
  if it.kind == "Stroke" {
    place(line(start: point(it.start), end: point(it.end), stroke: stroke))
  } else if it.kind == "Polygon" {
    place(polygon(fill: fill, stroke: stroke, ..it.corners.map(point)))
  } else if it.kind == "Circle" {
    let ((x, y), radius) = (point(it.centre), it.radius * pixel)
    place(dx: x - radius, dy: y - radius, circle(radius: radius, fill: fill, stroke: stroke))
  } else {
    let ((x, y), reach) = (point(it.centre), 150pt)
    let words = text(size: it.size * pixel, fill: fill, it.runs.map(run).sum(default: []))
    // Hung from a point, a label turns about its own centre.
    let label = place(horizon, dx: -reach, box(width: 2 * reach, align(center, words)))
    place(dx: x, dy: y, rotate(it.angle * 1deg, box(width: 0pt, height: 0pt, label)))
  }
}

#let picture(it, paints) = box(width: it.width * pixel, height: it.height * pixel, {
  set align(top + left)
  for each in it.shapes { shape(each, paints.at(each.role)) }
})
