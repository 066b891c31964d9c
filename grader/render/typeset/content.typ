// The look that papers and keys share, and the blocks that questions and solutions are made of.
//
// Two facts about Typst shape these programs. A grid lays out each cell up to three times, and nested grids
// multiply that, so grids are kept for tables. And a box or an unbreakable block is laid out only once for
// all papers, unless it holds a `par`, grid, `place`, `strong`, `emph` or formula.

#import "maths.typ": formula
#import "pictures.typ": picture

#let data = json(bytes(sys.inputs.data))
// Typst hashes all that a function uses, so the bulk is taken out of `data`.
#let (papers, trees, drawings) = (data.remove("papers"), data.remove("formulas"), data.remove("pictures"))
#let formulas = trees.map(((tree, ..facts)) => (body: formula(tree), ..facts))
#let pictures = drawings.map(picture.with(data.paints))

#let (page-width, page-height) = if data.size == "a4" { (210mm, 297mm) } else { (8.5in, 11in) }
#let margin = (x: 21mm, top: 19mm, bottom: 24mm)
#let line-width = page-width - 2 * margin.x
// Bengali letters reach further above and below the line.
#let leading = if data.language == "bn" { 0.8em } else { 0.6em }
#let faint = luma(40%)
#let hairline = 0.4pt + luma(55%)

#let styled(size, body) = {
  set document(title: data.title, date: none)
  set page(width: page-width, height: page-height, margin: margin, footer-descent: 40%)
  // A line is shaped once for each font that lacks its letters, so the language's own font comes first.
  let (latin, bengali) = (("New Computer Modern", "New Computer Modern Math"), ("Hind Siliguri",))
  set text(font: if data.language == "bn" { bengali + latin } else { latin + bengali }, size: size, lang: data.language)
  set par(leading: leading, spacing: 1.05em)
  set math.mat(delim: "[", align: right, column-gap: 0.8em, row-gap: 0.25em)
  show math.equation: set text(font: ("New Computer Modern Math", "Hind Siliguri"), weight: 400)
  show raw: set text(font: ("DejaVu Sans Mono", "Hind Siliguri"))
  body
}

#let bold = text.with(weight: "bold")
#let italic = text.with(style: "italic")
#let whole = block.with(breakable: false, width: 100%)
#let across = stack.with(dir: ltr)
// Side by side in a line, these make a row. One of them may be `1fr` wide.
#let top-cell = box.with(baseline: top)
#let middle-cell = box.with(baseline: horizon)
// Tall mathematics is otherwise let into the lines above and below it.
#let bounded = text.with(top-edge: "bounds", bottom-edge: "bounds")

#let inline(place) = {
  let (body, tall) = formulas.at(place)
  if tall { bounded(math.equation(body)) } else { math.equation(body) }
}

#let words(spans) = for span in spans {
  if type(span) == str { span } else if type(span) == int { inline(span) } else if "code" in span {
    raw(span.code)
  } else if "power" in span { super(typographic: false, span.power) } else {
    text(weight: if span.bold { "bold" } else { "regular" }, style: if span.italic { "italic" } else { "normal" }, span.words)
  }
}

// Shrinks what would otherwise run off the page.
#let fitted(body, width: line-width) = context {
  let size = measure(body)
  let factor = calc.min(width / calc.max(size.width, 1pt), 0.7 * page-height / calc.max(size.height, 1pt))
  box(if factor < 1 { scale(factor * 100%, reflow: true, box(width: size.width, body)) } else { body })
}

// Side by side, on as many lines as they need.
#let flowing(items, gap: 2em, leading: 1.1em) = {
  set par(leading: leading)
  items.join(h(gap, weak: true) + sym.zws)
}

#let displayed(body) = bounded(math.equation(math.display(body)))

#let on-display(place) = {
  let (body, long) = formulas.at(place)
  // It may stand in a list, or in a step of a solution.
  if long { fitted(displayed(body), width: 0.93 * line-width) } else { box(displayed(body)) }
}

// In a line's own style, the letters of a fraction would be too small to read.
#let named(part) = for span in part.label {
  if type(span) == int and formulas.at(span).fraction { displayed(formulas.at(span).body) } else { words((span,)) }
}

#let value(it) = {
  let body = if it.array { math.mat(..it.rows) } else { [#it.rows.first().first()] }
  displayed(if it.symbol == none { body } else { formulas.at(it.symbol).body + [#sym.eq] + body })
}

// The width of a line, in the ems in which that of a value is guessed.
#let line-ems = line-width / 10.5pt

#let values(group, room) = flowing(gap: 1.4em, group.values.map(it => {
  let large = it.ems > 0.8 * room * line-ems or it.rows.len() > 20
  if large { fitted(value(it), width: room * line-width) } else { box(value(it)) }
}))

#let groups(all) = {
  let captions = all.map(group => if group.caption != none { words(group.caption) })
  let ems = all.map(group => group.values.map(it => it.ems).sum(default: 0) + 1)
  if captions.all(caption => caption == none) {
    for group in all { par(values(group, 1)) }
  } else if calc.max(..ems) > 1.2 * line-ems {
    for (caption, group) in captions.zip(all) { whole(sticky: true, caption) + par(values(group, 0.88)) }
  } else if ems.sum() < line-ems and all.len() > 1 {
    block(breakable: false, grid(
      columns: all.len(),
      column-gutter: 2em,
      row-gutter: 0.8em,
      align: center + horizon,
      ..captions.map(caption => text(0.9em, caption)),
      ..all.map(group => group.values.map(value).join(h(1em))),
    ))
  } else {
    context {
      let width = calc.min(calc.max(..captions.map(caption => measure(caption).width)) + 1pt, 0.2 * line-width)
      block(align(left, for (caption, group) in captions.zip(all) {
        let name = middle-cell(width: width, caption)
        block(breakable: false, spacing: 1em, name + h(1.6em) + middle-cell(values(group, 0.76)))
      }))
    }
  }
}

#let listing(it) = {
  show raw.line: line => if it.numbered {
    box(width: 1.4em, align(right, text(fill: faint, str(line.number)))) + h(1.2em) + line.body
  } else { line }
  let longest = calc.max(..it.source.split("\n").map(line => line.len()))
  let body = box(stroke: (left: hairline), inset: (left: 1em, y: 0.3em), raw(it.source, block: true))
  align(left, if longest > 60 { layout(room => fitted(body, width: room.width)) } else { body })
}

#let is-long(table) = table.cells.len() > 25 * table.numeric.len()

#let ruled-table(it) = block(breakable: is-long(it), table(
  columns: it.numeric.len(),
  align: it.numeric.map(numeric => horizon + if numeric { right } else { left }),
  stroke: none,
  inset: (x: 0.7em, y: 0.45em),
  table.hline(stroke: 0.8pt),
  ..if it.header != () { (..it.header.map(words), table.hline(stroke: 0.4pt)) },
  ..it.cells.map(words),
  table.hline(stroke: 0.8pt),
))

#let cells(it) = {
  let (rows, columns) = it.window
  let inside(x, y) = y < rows and x < columns
  let body = grid(
    columns: it.rows.first().len(),
    align: center + horizon,
    inset: 0.55em,
    fill: (x, y) => luma(100% - 9% * it.shades.at(y).at(x)),
    stroke: hairline,
    ..it.rows.enumerate().map(((y, row)) => row.enumerate().map(((x, entry)) => {
      if inside(x, y) { grid.cell(stroke: 1.4pt + black, entry) } else { entry }
    })).flatten(),
  )
  fitted(grid(align: center, row-gutter: 0.6em, [#words(it.caption)], body))
}

// At about the size that it has on a screen, if a page has room for that.
#let figure-of(it) = layout(room => {
  let (width, height) = it.size
  image(it.name, width: calc.min(width * 0.66pt, room.width, width / height * 0.36 * page-height))
})

#let exhibit(it) = if it.kind == "formulas" {
  flowing(it.items.map(on-display), gap: 2.4em)
} else if it.kind == "grids" {
  flowing(it.items.map(cells))
} else if it.kind == "figure" {
  figure-of(it)
} else if it.kind == "values" {
  groups(it.items)
} else if it.kind == "table" {
  ruled-table(it)
} else if it.kind == "code" {
  listing(it)
} else {
  let drawn = pictures.at(it.place)
  let picture = if drawn.width.length > line-width { fitted(drawn) } else { drawn }
  if "table" not in it { picture } else if is-long(it.table) { block(picture) + ruled-table(it.table) } else {
    flowing((picture, ruled-table(it.table)).map(middle-cell), gap: 3em, leading: leading)
  }
}

// With `sticky`, they stay on one page with whatever follows, if a page can hold it all.
#let blocks(all, sticky: false, side: center) = for it in all {
  if it.kind == "text" {
    block(sticky: sticky, breakable: it.long, width: 100%, words(it.words))
  } else if it.kind == "items" {
    let items = it.items.map(item => [#blocks(item, side: left)])
    block(sticky: sticky, if it.start == none { list(spacing: 0.8em, ..items) } else {
      enum(start: it.start, spacing: 0.8em, ..items)
    })
  } else if it.kind == "quote" {
    block(sticky: sticky, stroke: (left: hairline), inset: (left: 1em), blocks(it.blocks, side: left))
  } else {
    block(sticky: sticky, width: 100%, spacing: 1.2em, align(side, exhibit(it)))
  }
}

// A choice, which an instructor may make of several blocks.
#let phrase(spans) = {
  let first = spans.at(0, default: none)
  if type(first) == dictionary and "blocks" in first { blocks(first.blocks, side: left) } else { words(spans) }
}

#let worked-line((symbol, arithmetic, result)) = par(hanging-indent: 3em, spacing: 0.9em, {
  if symbol != none { inline(symbol) + " = " }
  words(arithmetic) + " =\u{a0}" + bold(result)
})

#let step(number, it) = block(width: 100%, inset: (left: 2em), {
  whole(sticky: true, {
    h(-2em) + box(width: 2em, str(number) + ".") + words(it.label)
    if it.label != () and it.formula != none { h(1.5em, weak: true) + sym.zws }
    if it.formula != none { displayed(formulas.at(it.formula).body) }
  })
  for line in it.lines { worked-line(line) }
  blocks(it.after, side: left)
})

#let solution(steps) = for (number, it) in steps.enumerate(start: 1) { step(number, it) }
