// Entries of the 2019 .NET contest are compiled against this assembly, so its name, version and types must not change.
using System.Collections.Generic;

[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]

namespace Minesweeper
{
    public interface IControl
    {
        void Reveal(out bool useFlag, out int y, out int x, List<List<MinesCellInfo>> mines);
    }

    public class MinesCellInfo
    {
        public int Idx { get; set; }
        public bool UseFlag { get; set; }
        public bool IsRevealed { get; set; }
        public int? MineCountHint { get; set; }

        public MinesCellInfo(int idx, bool useFlag, bool isRevealed, int? mineCountHint)
        {
            Idx = idx;
            UseFlag = useFlag;
            IsRevealed = isRevealed;
            MineCountHint = mineCountHint;
        }
    }
}
