import Lease.Bounded
import Lease.Safety
