// The keys, for whoever marks the papers.

#import "content.typ": *
#show: styled.with(9pt)

#let footer(code) = text(fill: faint, [#data.title #h(1em) #code #h(1fr) #strong(data.footer)])
#set page(footer: footer(none))

// Each column is one text, which is far quicker to lay out than a cell for each entry.
#let numbers(it) = {
  let ink = if it.mistaken { faint } else { black }
  let count = it.columns.len()
  let body = grid(
    columns: count,
    column-gutter: 0.7em,
    align: right,
    ..it.columns.map(column => text(fill: ink, weight: if it.key { "bold" } else { "regular" }, column)),
  )
  let cell = grid(align: center, row-gutter: 0.6em, text(0.85em, fill: ink, style: "italic", words(it.caption)), body)
  if count > 6 or it.rows > 30 { fitted(cell, width: 0.8 * line-width) } else { box(cell) }
}

// With `sticky`, a question's parts stay on one page, under the name of their version.
#let part(it, sticky) = block(sticky: sticky, breakable: it.cells.any(cell => cell.rows > 8), width: 100%, spacing: 0pt, inset: (y: 0.6em), stroke: (top: hairline), {
  let label = if it.letter != "" { "(" + it.letter + ") " } + words(it.label)
  if it.choice != none {
    let chosen = strong(it.choice.first()) + h(0.7em) + words(it.choice.last())
    grid(columns: (if it.long { 70% } else { 22% }, 1fr), column-gutter: 1em, label, chosen)
  } else {
    grid(columns: (if it.long or it.label.any(span => type(span) == str) { 22% } else { 12% }, 1fr), column-gutter: 1em, label, {
      flowing(it.cells.map(numbers), gap: 2.4em, leading: 0.9em)
      if it.note != none { block(above: 0.7em, emph(it.note)) }
    })
  }
})

#let heading(it, side) = block(sticky: true, above: 1.4em, below: 0.7em, width: 100%, {
  strong(it.heading)
  if it.title != none { h(1em) + words(it.title) }
  h(1fr)
  side
})

#for (place, paper) in data.papers.enumerate() {
  // The key to a whole set has pages of its own. Those to single questions follow each other.
  let whole = paper.questions.len() > 1
  set page(footer: footer(paper.version)) if whole
  if place == 0 and data.preface != none {
    align(center, block(below: 1.2em, text(1.7em, weight: "bold", data.title)) + text(1.3em, data.wording.keys))
    par(justify: true, data.preface)
  }
  block(sticky: true, above: 2.2em, below: 0pt, width: 100%, stroke: (bottom: 0.8pt), inset: (bottom: 0.6em), {
    text(1.3em, weight: "bold", paper.version)
    h(1fr)
    text(1.1em, paper.student)
  })
  for it in paper.questions {
    if whole { heading(it, [\[#it.points\]]) }
    for (index, each) in it.parts.enumerate(start: 1) { part(each, index < it.parts.len()) }
  }
  for it in paper.questions.filter(it => it.solution != none) {
    heading(it, emph(data.wording.solution))
    solution(it.solution)
  }
  if whole { pagebreak(weak: true) }
}
