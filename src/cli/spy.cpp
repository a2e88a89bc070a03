#include <cli/spy.hpp>

#include <cli/report.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <numeric>
#include <sstream>

namespace weft::cli {
namespace {

using detail::with_commas;

// In pixels. The short side of a very oblong matrix is stretched to stay visible.
constexpr std::int64_t long_side = 720;
constexpr std::int64_t short_side = 120;
constexpr std::int64_t least_cell = 2;
constexpr std::int64_t least_caption = 440;

/// From the emptiest cells to the fullest. The first still stands out on white.
constexpr std::array shades = {"#86b6de", "#5b9bd0", "#387dbb", "#1f5fa0", "#12437e", "#082a57"};

/// Shades follow the logarithm of the count, since a diagonal outweighs all else.
std::size_t shade_of(std::int64_t count, std::int64_t most) {
  const double share = most == 1 ? 1 : std::log(double(count)) / std::log(double(most));
  return std::size_t(std::lround(share * (shades.size() - 1)));
}

/// Text as XML content. A file's name may hold any bytes; what XML forbids becomes U+FFFD.
std::string escaped(const std::string& text) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(text.begin(), text.end());
  const char8_t* const end = bytes.data() + bytes.size();
  std::string xml;
  for (const char8_t* at = bytes.data(); at != end;) {
    std::mbstate_t state{};
    std::array<char32_t, 1> decoded{};
    char32_t* filled = nullptr;
    const char8_t* next = at;
    utf8.in(state, at, end, next, decoded.data(), decoded.data() + 1, filled);
    at = std::max(next, at + 1);
    const char32_t c = decoded[0];
    if (c >= ' ' && c <= '~' && c != '&' && c != '<' && c != '>') {
      xml += char(c);
    } else {
      const bool allowed = (c >= ' ' && c < 0xD800) || (c >= 0xE000 && c < 0xFFFE) || c > 0xFFFF;
      xml.append("&#").append(std::to_string(allowed ? unsigned(c) : 0xFFFDU)).append(";");
    }
  }
  return xml;
}

std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return std::max<std::int64_t>((a + b - 1) / b, 1);
}

}  // namespace

Spy::Axis::Axis(std::int64_t indices, std::int64_t longest) : size(indices) {
  const double share = longest == 0 ? 1 : double(size) / double(longest);
  const std::int64_t room = std::max(std::int64_t(share * long_side), short_side);
  per_cell = divide_up(size, room / least_cell);
  cells = divide_up(size, per_cell);
  cell_pixels = room / cells;
}

Spy::Spy(std::int64_t num_rows, std::int64_t num_cols)
    : rows_(num_rows, std::max(num_rows, num_cols)),
      cols_(num_cols, std::max(num_rows, num_cols)),
      counts_(std::size_t(rows_.cells * cols_.cells)) {}

std::vector<std::string> Spy::paths(std::int64_t most) const {
  std::vector<std::string> outlines(shades.size());
  for (std::int64_t y = 0; y < rows_.cells; ++y) {
    const std::int64_t* const counts = counts_.data() + y * cols_.cells;
    for (std::int64_t x = 0, run = 1; x < cols_.cells; x += run, run = 1) {
      if (counts[x] == 0) continue;
      const std::size_t shade = shade_of(counts[x], most);
      while (x + run < cols_.cells && counts[x + run] > 0 &&
             shade_of(counts[x + run], most) == shade) {
        ++run;
      }
      const std::string width = std::to_string(run);
      outlines[shade].append("M").append(std::to_string(x)).append(" ").append(std::to_string(y));
      outlines[shade].append("h").append(width).append("v1h-").append(width).append("z");
    }
  }
  return outlines;
}

std::string Spy::svg(const std::string& title) const {
  const std::int64_t most = *std::max_element(counts_.begin(), counts_.end());
  const std::int64_t nnz = std::accumulate(counts_.begin(), counts_.end(), std::int64_t(0));
  const bool has_legend = most > 0 && rows_.per_cell * cols_.per_cell > 1;
  // Text is given room by a generous width for each character.
  const std::int64_t left = 28 + 8 * std::int64_t(with_commas(rows_.size).size());
  const std::int64_t top = 84;
  const std::int64_t right = left + cols_.pixels();
  const std::int64_t bottom = top + rows_.pixels();
  const std::int64_t width =
      left + std::max({cols_.pixels(), least_caption, 11 * std::int64_t(title.size())}) + 24;
  const std::int64_t height = bottom + (has_legend ? 64 : 24);

  std::ostringstream svg;
  const auto text = [&](std::int64_t x, std::int64_t y, const std::string& words,
                        const char* style = "") {
    svg << "<text x='" << x << "' y='" << y << "'" << style << ">" << escaped(words) << "</text>\n";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
      << "' viewBox='0 0 " << width << " " << height
      << "' font-family='sans-serif' font-size='12' fill='#444'>\n"
      << "<title>" << escaped(title) << "</title>\n"
      << "<rect width='100%' height='100%' fill='#fff'/>\n";
  text(left, 30, title, " font-size='17' font-weight='bold' fill='#111'");
  text(left, 50, size_text(rows_.size, cols_.size, nnz), " font-size='13'");
  if (rows_.size > 0 && cols_.size > 0) {
    const char* const to_the_left = " text-anchor='end'";
    text(left, top - 8, "1");
    text(left - 8, top + 10, "1", to_the_left);
    if (cols_.size > 1) text(right, top - 8, with_commas(cols_.size), to_the_left);
    if (rows_.size > 1) text(left - 8, bottom, with_commas(rows_.size), to_the_left);
  }

  svg << "<g shape-rendering='crispEdges'>\n<rect x='" << double(left) - 0.5 << "' y='"
      << double(top) - 0.5 << "' width='" << cols_.pixels() + 1 << "' height='"
      << rows_.pixels() + 1 << "' fill='none' stroke='#999'/>\n"
      << "<g transform='translate(" << left << " " << top << ") scale(" << cols_.cell_pixels << " "
      << rows_.cell_pixels << ")'>\n";
  const std::vector<std::string> outlines = paths(most);
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    if (outlines[shade].empty()) continue;
    svg << "<path fill='" << shades[shade] << "' d='" << outlines[shade] << "'/>\n";
  }
  svg << "</g>\n</g>\n";

  if (has_legend) {
    text(left, bottom + 24,
         "Entries in a cell of " + detail::shape_text(rows_.per_cell, cols_.per_cell) +
             (most > 1 ? ", on a logarithmic scale" : ""));
    text(left, bottom + 44, "1");
    std::int64_t x = left + 14;
    for (std::size_t shade = shade_of(1, most); shade < shades.size(); ++shade, x += 24) {
      svg << "<rect x='" << x << "' y='" << bottom + 34 << "' width='24' height='12' fill='"
          << shades[shade] << "'/>\n";
    }
    if (most > 1) text(x + 6, bottom + 44, with_commas(most));
  }
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace weft::cli
