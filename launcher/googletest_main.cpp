// The main() of a GoogleTest program that has none. It lies in an archive, which the linker opens
// only then. It declares what it calls, so that one build serves every copy of GoogleTest.
namespace testing {

void InitGoogleTest(int* argc, char** argv);
__attribute__((weak)) void InitGoogleMock(int* argc, char** argv);

class UnitTest {
 public:
  static UnitTest* GetInstance();
  int Run();
};

}  // namespace testing

int main(int argc, char** argv) {
  if (testing::InitGoogleMock) {
    testing::InitGoogleMock(&argc, argv);
  } else {
    testing::InitGoogleTest(&argc, argv);
  }
  return testing::UnitTest::GetInstance()->Run();
}
