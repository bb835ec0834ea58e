#include <algorithm>
#include <bit>

#include "stencilcg/io/npy_reader.hpp"
#include "tests/miniapp/scratch.hpp"

namespace stencilcg::miniapp {
namespace {

std::string dictionary(const std::string& type, bool fortran, const std::string& shape) {
  return "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }\n";
}

class Npy : public ScratchTest {
 protected:
  /// Stores 0 to 23, times `step`, as a 2 x 3 x 4 array in every order, and reads it in two parts.
  template <class Element>
  void expect_every_order(const std::string& type, Index step) {
    for (const std::string byte_order : {"<", ">"}) {
      for (const bool fortran : {false, true}) {
        const bool swap = (byte_order == "<") != (std::endian::native == std::endian::little);
        std::string data;
        std::vector<double> expected;
        for (int n = 0; n < 24; ++n) {
          const int number = fortran ? n % 2 * 12 + n / 2 % 3 * 4 + n / 6 : n;
          const auto element = static_cast<Element>(step * number);
          data.append(reinterpret_cast<const char*>(&element), sizeof element);
          if (swap) std::reverse(data.end() - sizeof element, data.end());
          expected.push_back(static_cast<Element>(step * n));
        }
        const std::string header = dictionary(byte_order + type, fortran, "(2, 3, 4)");
        const NpyReader file(write("a.npy", npy_bytes(header, data)));
        std::vector<double> values(24);
        file.read(0, std::span(values).first(7));
        file.read(7, std::span(values).subspan(7));
        EXPECT_EQ(values, expected) << header;
      }
    }
  }

  std::string refusal_of(const std::string& bytes) {
    return refusal([&] { return NpyReader(write("a.npy", bytes)); });
  }
};

TEST_F(Npy, ReadsEveryTypeAndOrder) {
  expect_every_order<float>("f4", -3);
  expect_every_order<double>("f8", -3);
  expect_every_order<std::int8_t>("i1", -3);
  expect_every_order<std::int16_t>("i2", -300);
  expect_every_order<std::int32_t>("i4", -70000);
  expect_every_order<std::int64_t>("i8", -70000);
  expect_every_order<std::uint8_t>("u1", 10);
  expect_every_order<std::uint16_t>("u2", 2000);
  expect_every_order<std::uint32_t>("u4", -1);
  expect_every_order<std::uint64_t>("u8", 70000);
  expect_every_order<bool>("b1", 1);
}

TEST_F(Npy, ReadsAnyByteOfABoolAsTrue) {
  const NpyReader file(
      write("a.npy", npy_bytes(dictionary("|b1", false, "(3,)"), {'\0', '\1', '\xff'})));
  std::vector<double> values(3);
  file.read(0, values);
  EXPECT_EQ(values, std::vector<double>({0, 1, 1}));
}

TEST_F(Npy, ReadsVersionTwoAndOtherWritersHeaders) {
  const std::string header = R"({"shape":(2L,),"fortran_order":False,"descr":"|u1"})";
  const std::string version_and_length{2, 0, static_cast<char>(header.size()), 0, 0, 0};
  write("a.npy", "\x93NUMPY" + version_and_length + header + "AB");
  EXPECT_THAT(read_array("a.npy"), testing::ElementsAre(65, 66));
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string whole = npy_of("(2,)", {1, 2});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("a.npy: the file is truncated"));
  }
  EXPECT_THAT(refusal_of(npy_of("(4294967296, 4294967296)", {1})), HasSubstr("truncated"));
}

TEST_F(Npy, RefusesWhatIsNoArrayOfRealNumbers) {
  EXPECT_THAT(refusal_of("1,2,3\n"), HasSubstr("not a .npy file"));
  EXPECT_THAT(refusal_of(npy_bytes(dictionary("<c16", false, "()"), "")), HasSubstr("'<c16'"));
  EXPECT_THAT(refusal_of(npy_bytes("{'descr': [('a', '<f8')]}", "")), HasSubstr("records"));
  EXPECT_THAT(refusal_of(npy_bytes("{'descr': '<f8'}", "")), HasSubstr("malformed"));
  EXPECT_THAT(refusal_of(npy_of("(-1,)", {})), HasSubstr("malformed"));
}

TEST_F(Npy, WritesAnAlignedHeader) {
  const std::string header = format_npy_header({1, 3}, sizeof(float));
  EXPECT_THAT(header, HasSubstr("f4', 'fortran_order': False, 'shape': (1, 3), }"));
  ASSERT_EQ(header.size(), 128);
  EXPECT_EQ(header.back(), '\n');
}

TEST_F(Npy, RefusesAFileThatChangesWhileItIsRead) {
  std::vector<double> values(5000, 1);
  const std::string whole = npy_of("(5000,)", values);
  for (const std::string& rewritten : {std::string(), npy_of("(5000,)", std::vector(5000, 2.0))}) {
    // File times are coarse, so make the first version plainly older.
    last_write_time(write("a.npy", whole), last_write_time(path()) - std::chrono::seconds(9));
    const NpyReader file(path("a.npy"));
    write("a.npy", rewritten);
    EXPECT_THAT(refusal([&] { file.read(0, values); }), HasSubstr("a.npy: it changed while"));
  }
}

}  // namespace
}  // namespace stencilcg::miniapp
